import pytest

from providers.machine import Machine
from providers.mock_model import MockModel


@pytest.fixture(scope="session")
async def mock_model():
    model = await MockModel().start()
    yield model
    await model.close()


@pytest.fixture
def model(mock_model):
    mock_model.reset()
    return mock_model


@pytest.fixture
async def machine(tmp_path, model):
    machine = Machine(tmp_path, model)
    yield machine
    await machine.close()


@pytest.fixture(scope="module")
async def shared_machine(tmp_path_factory, mock_model):
    machine = Machine(tmp_path_factory.mktemp("machine"), mock_model)
    yield machine
    await machine.close()
