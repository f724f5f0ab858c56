import pytest

from support.sites import running_sites


@pytest.fixture(scope="session")
async def sites(tmp_path_factory):
    """For the tests that change none of its files."""
    async with running_sites(tmp_path_factory.mktemp("sites")) as server:
        yield server
