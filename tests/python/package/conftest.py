import pytest

import snipgate


@pytest.fixture(scope="session")
def sandbox():
    with snipgate.Sandbox(pool_size=2) as it:
        yield it
