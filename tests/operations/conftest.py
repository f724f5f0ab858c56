import pytest

from operations.outside import OutsideNats, Processes


@pytest.fixture
async def processes(tmp_path):
    processes = Processes(tmp_path)
    yield processes
    await processes.close()


@pytest.fixture
def nats(processes):
    """Not started yet."""
    return OutsideNats(processes)
