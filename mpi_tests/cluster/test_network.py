"""Three hosts, as network namespaces of this machine on a bridge of their own."""

import os
import shutil
import subprocess

import pytest
from harness import NCDSEQ, answers, environment

HOSTS = {f"ncdseq{os.getpid()}x{index}": f"10.213.77.{index + 1}" for index in range(3)}

# Stands in for ssh: mpirun starts its daemon for a host in that host's namespace, under that host's name.
AGENT = """#!/bin/sh
host={prefix}$((${{1##*.}} - 1))
shift
exec ip netns exec "$host" unshare --uts sh -c "hostname $host; $*"
"""


def ip(*args):
    subprocess.run(["ip", *args], check=True)


@pytest.fixture
def hosts():
    first = next(iter(HOSTS))
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", first], capture_output=True).returncode != 0:
        pytest.skip("network namespaces need root and iproute2")
    try:
        ip("-n", first, "link", "add", "wire", "type", "bridge")
        for index, (host, address) in enumerate(HOSTS.items()):
            if host != first:
                ip("netns", "add", host)
                ip("-n", first, "link", "add", f"port{index}", "type", "veth", "peer", "name", "wire", "netns", host)
                ip("-n", first, "link", "set", f"port{index}", "master", "wire", "up")
            ip("-n", host, "address", "add", f"{address}/24", "dev", "wire")
            ip("-n", host, "link", "set", "wire", "up")
            ip("-n", host, "link", "set", "lo", "up")
        yield list(HOSTS)
    finally:
        for host in HOSTS:
            subprocess.run(["ip", "netns", "delete", host], capture_output=True)


def test_ranks_on_three_hosts_with_one_slowed(tmp_path, hosts, long_run):
    agent = tmp_path / "agent"
    agent.write_text(AGENT.format(prefix=hosts[0][:-1]))
    agent.chmod(0o755)
    # The last rank is frozen for four fifths of the time.
    rank = tmp_path / "rank"
    rank.write_text(
        '#!/bin/bash\n"$@" &\npid=$!\nif [ "$OMPI_COMM_WORLD_RANK" = 2 ]; then\n'
        "  while kill -STOP $pid 2>/dev/null; do sleep 0.2; kill -CONT $pid; sleep 0.05; done\nfi\n"
        "wait $pid\n"
    )
    rank.chmod(0o755)
    launcher = ["mpirun", "--host", ",".join(HOSTS.values()), "--bind-to", "none", "--mca", "btl", "tcp,self"]
    job = long_run.job(tmp_path / "r.h5", "--threads", 1)
    done = subprocess.run(
        ["ip", "netns", "exec", hosts[0], *launcher, "--mca", "plm_rsh_agent", agent, rank, NCDSEQ, *map(str, job)],
        env=environment(OMPI_MCA_btl_tcp_if_include="wire", OMPI_MCA_oob_tcp_if_include="wire"),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert "3 ranks" in done.stderr
    assert answers(tmp_path / "r.h5") == long_run.expected
