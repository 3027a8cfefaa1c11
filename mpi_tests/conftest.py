import pytest

pytest.register_assert_rewrite("harness")

from harness import Community, ncdseq  # noqa: E402


@pytest.fixture(scope="session")
def community(tmp_path_factory):
    return Community(tmp_path_factory.mktemp("community"))


@pytest.fixture(scope="session")
def database(community, tmp_path_factory):
    """Every 126-base fragment of the community."""
    path = tmp_path_factory.mktemp("database") / "db.h5"
    ncdseq("build", *community.references, "--sampling", "fragments", "-o", path)
    return path
