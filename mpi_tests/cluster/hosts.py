"""Three hosts, as network namespaces of this machine on a bridge of their own."""

import contextlib
import os
import shutil
import subprocess

from harness import NCDSEQ, environment

PREFIX = f"ncdseq{os.getpid()}x"
HOSTS = {f"{PREFIX}{index}": f"10.213.77.{index + 1}" for index in range(3)}
FIRST = next(iter(HOSTS))

# Stands in for ssh: mpirun starts its daemon for a host in that host's namespace, under that host's name.
AGENT = f"""#!/bin/sh
host={PREFIX}$((${{1##*.}} - 1))
shift
exec ip netns exec "$host" unshare --uts sh -c "hostname $host; $*"
"""


def ip(*args):
    subprocess.run(["ip", *args], check=True)


@contextlib.contextmanager
def three_hosts():
    """Gives False without root or iproute2."""
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", FIRST], capture_output=True).returncode != 0:
        yield False
        return
    try:
        ip("-n", FIRST, "link", "add", "wire", "type", "bridge")
        for index, (host, address) in enumerate(HOSTS.items()):
            if host != FIRST:
                ip("netns", "add", host)
                ip("-n", FIRST, "link", "add", f"port{index}", "type", "veth", "peer", "name", "wire", "netns", host)
                ip("-n", FIRST, "link", "set", f"port{index}", "master", "wire", "up")
            ip("-n", host, "address", "add", f"{address}/24", "dev", "wire")
            ip("-n", host, "link", "set", "wire", "up")
            ip("-n", host, "link", "set", "lo", "up")
        yield True
    finally:
        for host in HOSTS:
            subprocess.run(["ip", "netns", "delete", host], capture_output=True)


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def run_on_hosts(folder, wrapper, *job, status=0):
    """One rank on each host, started through the shell script `wrapper`."""
    launcher = ["mpirun", "--host", ",".join(HOSTS.values()), "--bind-to", "none", "--mca", "btl", "tcp,self"]
    launcher += ["--mca", "plm_rsh_agent", script(folder / "agent", AGENT), script(folder / "rank", wrapper)]
    done = subprocess.run(
        ["ip", "netns", "exec", FIRST, *launcher, NCDSEQ, *map(str, job)],
        env=environment(OMPI_MCA_btl_tcp_if_include="wire", OMPI_MCA_oob_tcp_if_include="wire"),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == status, done.stderr
    return done


def resident_bytes_on_hosts(folder, *job):
    """The job's log, and the most that each host's rank held, mapped files included."""
    wrapper = f'#!/bin/sh\nexec time -f %M -o "{folder}/held$OMPI_COMM_WORLD_RANK" "$@"\n'
    log = run_on_hosts(folder, wrapper, *job).stderr
    return log, [1024 * int((folder / f"held{rank}").read_text()) for rank in range(len(HOSTS))]
