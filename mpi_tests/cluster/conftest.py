import pytest
from long_run import LongRun


@pytest.fixture(scope="session")
def long_run(tmp_path_factory):
    return LongRun(tmp_path_factory.mktemp("long_run"), "--rule", "average")
