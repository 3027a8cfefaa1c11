import os

import pytest

pytest.register_assert_rewrite("harness")

from harness import Community, ncdseq  # noqa: E402

# In CI any other skip is a failure.
EXCUSED_SKIPS = (
    "NCDSEQ_DATA names no folder of real data",  # The project does not ship it.
    "network namespaces need root and iproute2",  # A container may lack the capability, even as root.
    "mounting a small disk needs root",  # Likewise.
    "a test Slurm needs root",  # A runner may have only sudo.
    "one CPU cannot be left idle",  # A runner may have one.
)


def fail_unless_excused(report):
    if report.skipped and os.environ.get("CI") == "true":
        reason = report.longrepr[2]
        if not reason.endswith(EXCUSED_SKIPS):
            report.outcome, report.longrepr = "failed", f"CI allows no such skip. {reason}"


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_unless_excused((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    fail_unless_excused((yield).get_result())


@pytest.fixture(scope="session")
def community(tmp_path_factory):
    return Community(tmp_path_factory.mktemp("community"))


@pytest.fixture(scope="session")
def database(community, tmp_path_factory):
    """Every 126-base fragment of the community."""
    path = tmp_path_factory.mktemp("database") / "db.h5"
    ncdseq("build", *community.references, "--sampling", "fragments", "-o", path)
    return path
