import pytest
from harness import is_open_mpi
from hosts import three_hosts
from long_run import LongRun


@pytest.fixture(scope="session")
def long_run(tmp_path_factory):
    return LongRun(tmp_path_factory.mktemp("long_run"), "--rule", "average")


@pytest.fixture(scope="session")
def long_dna_run(tmp_path_factory):
    return LongRun(tmp_path_factory.mktemp("long_dna_run"), read_count=60_000, build=("--compressor", "dna"))


@pytest.fixture
def hosts():
    if not is_open_mpi():
        pytest.skip("the hosts are reached by Open MPI's options")
    with three_hosts() as are_made:
        if not are_made:
            pytest.skip("network namespaces need root and iproute2")
        yield
