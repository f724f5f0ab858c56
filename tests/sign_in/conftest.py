import pytest

from support.oidc import Jar


@pytest.fixture
async def new_jar():
    """`new_jar(server)` is a browser with cookies of its own."""
    jars = []

    def make(server):
        jars.append(Jar(server.dashboard_url))
        return jars[-1]

    yield make
    for jar in jars:
        await jar.http.close()
