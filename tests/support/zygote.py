"""Imports Codraft once, and forks a real process for each command line that it is sent.

Importing takes seconds and the tests run hundreds of commands, so this is half of the suite's time.
"""

import gc
import json
import os
import signal
import socket
import sys

# A command would import these when it needed them.
import codraft_agents.rules.driver
import codraft_agents.vendors.model  # noqa: F401
import codraft_dashboard.role  # noqa: F401
import codraft_gateway.role  # noqa: F401
from codraft.main import app


def next_request(control):
    """Returns only in a child: its line to the caller, its stdout and its stderr."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(control, 1, 3)[1]:
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return descriptors
        for descriptor in descriptors:
            os.close(descriptor)
    sys.exit()


def become_the_command(line, stdout, stderr):
    """Only a parent learns how a process ended, so one stays behind to tell the caller."""
    with socket.socket(fileno=line) as caller, caller.makefile("rw") as talk:
        request = json.loads(talk.readline())
        if pid := os.fork():
            print(pid, file=talk, flush=True)
            print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), file=talk, flush=True)
            os._exit(0)
    for given, standard in ((stdout, 1), (stderr, 2)):
        os.dup2(given, standard)
        os.close(given)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    sys.argv[1:] = request["arguments"]


gc.freeze()
with socket.socket(fileno=int(sys.argv[1])) as control:
    descriptors = next_request(control)
become_the_command(*descriptors)
app()
