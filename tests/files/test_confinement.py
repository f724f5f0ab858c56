"""What the kernel refuses a confined process. The only address tried is a listener that the test opens."""

import socket
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs seccomp")

# It gives up root first, if it has it, since the filters must need no privilege.
PRELUDE = """
import ctypes, encodings.idna, os, resource, socket, sys
from codraft_dashboard.files import confinement
if os.geteuid() == 0:
    os.setuid(65534)
def attempt(action):
    try:
        action()
        print("done")
    except (PermissionError, MemoryError) as error:
        print(type(error).__name__)
"""


def run(code, cwd=None):
    return subprocess.check_output([sys.executable, "-c", PRELUDE + code], text=True, cwd=cwd).split()


def test_no_connection_can_be_made_by_python_or_by_a_library():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"attempt(lambda: socket.create_connection({listener.getsockname()}))"
        in_c = "print(ctypes.CDLL(None).socket(socket.AF_INET, socket.SOCK_STREAM, 0))"
        printed = run(f"{connect}\nprint(confinement.forbid_network())\n{connect}\n{in_c}")
    assert printed == ["done", "True", "PermissionError", "-1"]


def test_files_can_be_read_but_not_written(tmp_path):
    tmp_path.chmod(0o777)
    code = """
open("before", "w").close()
print(confinement.forbid_writing())
attempt(lambda: open("before").read())
attempt(lambda: open("after", "w"))
attempt(lambda: open("before", "a"))
attempt(lambda: os.mkdir("folder"))
attempt(lambda: os.remove("before"))
"""
    assert run(code, tmp_path) == ["True", "done", *["PermissionError"] * 4]
    assert [file.name for file in tmp_path.iterdir()] == ["before"]


def test_memory_is_capped():
    code = "confinement.cap_memory(2**28)\nattempt(lambda: bytes(2**27))\nattempt(lambda: bytes(2**28))"
    assert run(code) == ["done", "MemoryError"]
