"""The nats-servers that the tests run on. `python -m support.nats_versions 2.15` fetches one, and prints its path.

Each is the package of a Debian suite. forky is still changing, so its version is the least that is accepted.
"""

import shutil
import sys
from functools import cache, partial

import platformdirs

from codraft.nats_server import debian
from codraft.nats_server.program import identify
from codraft.problem import Problem

SUITES = {"2.10": "trixie", "2.15": "forky"}
CURRENT = "2.15"


@cache
def fetched(version):
    """None until `fetch` has run on this machine."""
    return identify(_place(version)) if _is_at_least(version, _place(version)) else None


def fetch(version):
    debian.unpack_suite(_place(version), SUITES[version], runs=partial(_is_at_least, version))
    return _place(version)


def _is_at_least(version, path):
    program = identify(path)
    return program is not None and program.version >= tuple(map(int, version.split(".")))


def _place(version):
    return platformdirs.user_cache_path("codraft", appauthor=False) / f"nats-server-{SUITES[version]}"


if __name__ == "__main__":
    if sys.argv[1] not in SUITES:
        sys.exit(f"NATS is one of {', '.join(SUITES)}. Name any other program in CODRAFT_NATS_SERVER.")
    if not shutil.which("apt-get"):
        sys.exit("That nats-server comes from Debian's packages. Name one of your own in CODRAFT_NATS_SERVER.")
    try:
        print(fetch(sys.argv[1]))
    except Problem as problem:
        sys.exit(str(problem))
