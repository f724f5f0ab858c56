"""The nats-server that `codraft serve` runs for itself."""

from codraft.nats_server.config import render_config
from codraft.nats_server.private import private_server, running_server
from codraft.nats_server.program import Program, find_program

__all__ = ["Program", "find_program", "private_server", "render_config", "running_server"]
