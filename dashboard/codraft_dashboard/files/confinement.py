"""What a file worker gives up, for good, before it sees a file: the network, writing to disk, and most memory.

On Linux the kernel enforces it, through seccomp filters. They need no privilege and no library, so they hold in a
default container too. Elsewhere only Python's own sockets are stopped.
"""

import ctypes
import errno
import os
import platform
import resource
import struct
import sys
from contextlib import suppress
from typing import Any

# System calls by their numbers on x86-64 and on ARM64, which lacks the older ones.
_Calls = dict[str, tuple[int, int | None]]
_NETWORK: _Calls = {
    "socket": (41, 198),
    "connect": (42, 203),
    "socketpair": (53, 199),
    # A ring opens sockets and files without any system call.
    "io_uring_setup": (425, 425),
    # These would borrow another process, or its sockets.
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "pidfd_getfd": (438, 438),
}
_WRITING: _Calls = {
    "truncate": (76, 45),
    "rename": (82, None),
    "mkdir": (83, None),
    "rmdir": (84, None),
    "creat": (85, None),
    "link": (86, None),
    "unlink": (87, None),
    "symlink": (88, None),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "mknod": (133, None),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "mkdirat": (258, 34),
    "mknodat": (259, 33),
    "unlinkat": (263, 35),
    "renameat": (264, 38),
    "linkat": (265, 37),
    "symlinkat": (266, 36),
    "fchmodat": (268, 53),
    "open_by_handle_at": (304, 265),
    "renameat2": (316, 276),
    # Its flags are behind a pointer, which a filter cannot follow.
    "openat2": (437, 437),
    "fchmodat2": (452, 452),
    "setxattrat": (463, 463),
}
# `open` and `openat`, each with the place of its flags among its arguments.
_OPENING = [((2, None), 1), ((257, 56), 2)]
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Each machine's place in the pairs above, its AUDIT_ARCH, and its number for `seccomp`.
_MACHINES = {"x86_64": (0, 0xC000003E, 317), "aarch64": (1, 0xC00000B7, 277)}

# From linux/filter.h, linux/seccomp.h and linux/prctl.h.
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_X32_CALLS = 0x40000000
_SET_NO_NEW_PRIVS, _SET_MODE_FILTER, _ALL_THREADS = 38, 1, 1
# An instruction is its code, how many to skip if true, how many to skip if false, and its operand.
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_DENY = (_RETURN, 0, 0, 0x00050000 | errno.EPERM)


def forbid_network() -> bool:
    """Returns whether the kernel enforces it."""
    if _filter_calls(_NETWORK, []):
        return True
    sys.addaudithook(_refuse_sockets)
    return False


def forbid_writing() -> bool:
    """Returns whether the kernel enforces it. What is open already, such as a pipe, can still be written."""
    sys.dont_write_bytecode = True
    return _filter_calls(_WRITING, _OPENING)


def cap_memory(most_bytes: int) -> None:
    # A core dump would put the file on disk.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # It fails where the cap is lower already, and on macOS.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))


def _refuse_sockets(event: str, _arguments: tuple[Any, ...]) -> None:
    if event.startswith("socket."):
        raise PermissionError(errno.EPERM, "A file worker has no network.")


def _filter_calls(denied: _Calls, opening: list[tuple[tuple[int, int | None], int]]) -> bool:
    if sys.platform != "linux" or platform.machine() not in _MACHINES or sys.maxsize < 2**32:
        return False
    place, architecture, seccomp = _MACHINES[platform.machine()]
    # A call in another convention has other numbers, so none is allowed.
    program = [(_LOAD, 0, 0, _ARCHITECTURE_OFFSET), (_IF_EQUAL, 1, 0, architecture), _DENY]
    program += [(_LOAD, 0, 0, _NUMBER_OFFSET), (_IF_AT_LEAST, 0, 1, _X32_CALLS), _DENY]
    for numbers in denied.values():
        if (number := numbers[place]) is not None:
            program += [(_IF_EQUAL, 0, 1, number), _DENY]
    for numbers, flags_place in opening:
        if (number := numbers[place]) is not None:
            load_flags = (_LOAD, 0, 0, _ARGUMENTS_OFFSET + 8 * flags_place)
            program += [(_IF_EQUAL, 0, 4, number), load_flags, (_IF_ANY_BIT, 0, 1, _WRITE_FLAGS), _DENY, _ALLOW]
    program.append(_ALLOW)

    instructions = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in program))
    sock_fprog = struct.pack("HP", len(program), ctypes.addressof(instructions))
    libc = ctypes.CDLL(None)
    if libc.prctl(_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))) != 0:
        return False
    return bool(libc.syscall(*map(ctypes.c_long, (seccomp, _SET_MODE_FILTER, _ALL_THREADS)), sock_fprog) == 0)
