"""Keeping the demo, the tests and the benchmarks apart from a robot and from its user's files. It imports no ROS."""

import atexit
import os
import re
import shutil
import tempfile
from pathlib import Path

_DOMAINS = range(20, 100)  # higher ones reach Linux's ephemeral ports, and people choose the lower ones
_FIRST_PORT, _PORTS_A_DOMAIN = 7400, 250  # as RTPS assigns them
# Each of these can lead past loopback, or keep our nodes from finding each other.
_NETWORK_SETTINGS = re.compile(
    r"ROS_(STATIC_PEERS|DISCOVERY_SERVER|SUPER_CLIENT|LOCALHOST_ONLY|SECURITY_\w+)|ROS2_EASY_MODE|CYCLONEDDS_URI"
    r"|(RMW_)?FAST(DDS|RTPS)_\w+|RMW_IMPLEMENTATION"
)


def _domains_in_use() -> set[int]:
    """The user's own, and those in which anything on this machine listens."""
    ports = re.findall(r"^ *\d+: \w+:(\w+)", Path("/proc/net/udp").read_text(), re.MULTILINE)
    own = re.findall(r"\d+", os.environ.get("ROS_DOMAIN_ID", ""))
    return {(int(port, 16) - _FIRST_PORT) // _PORTS_A_DOMAIN for port in ports} | set(map(int, own))


def isolate() -> None:
    """Gives this process and its children a ROS domain on loopback, and an empty folder for maps and taught classes.

    A namespace is not enough: /tf, /clock and /diagnostics have none. Call it before ROS is initialised.
    """
    used = _domains_in_use()
    # Counting from the pid parts two processes that choose at the same moment.
    domain = min(_DOMAINS, key=lambda one: (one in used, (one - os.getpid()) % len(_DOMAINS)))
    for name in list(filter(_NETWORK_SETTINGS.fullmatch, os.environ)):
        del os.environ[name]
    data = tempfile.mkdtemp(prefix="refer_nodes_")
    atexit.register(shutil.rmtree, data, ignore_errors=True)
    os.environ.update(
        ROS_DOMAIN_ID=str(domain),
        ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
        SKIP_DEFAULT_XML_FILE="1",  # Fast DDS would read a profile in the working folder
        XDG_DATA_HOME=data,
    )
    if os.environ.get("ROS_DISTRO") != "jazzy":  # Humble knows only this one; Jazzy warns of it, and Kilted ignores it
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
