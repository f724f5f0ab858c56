"""A command's id and the hash of its content. Together they make a repeat harmless and a reused id a conflict."""

import msgspec
from msgspec.structs import replace

from codraft_broker.log.chain import Stamp
from codraft_broker.log.digests import digest
from codraft_contracts import commands as c
from codraft_contracts import tools as t
from codraft_contracts.canonical import sha256
from codraft_contracts.events import Actor
from codraft_contracts.references.source import normalize_query
from codraft_contracts.users import User

SYSTEM = Actor(kind="system", name="broker")


def session_id(user: User, request_id: str) -> str:
    """The same Prepare finds the same session on any broker, and no user can name another's."""
    return sha256(msgspec.json.encode([user.key, request_id]))[:32]


def start_id(request_id: str) -> str:
    return f"Start:{request_id}"


def of_person(command: c.SessionCommand, basis: int) -> Stamp:
    actor = Actor.of(command.person.user)
    if isinstance(command, c.AttachFile):
        # A file has no request id. The state alone shows that it has been attached already.
        return Stamp("AttachFile", actor, basis=basis)
    own_id = (
        command.body.message_id if isinstance(command, c.StageSnapshot | c.SendMessage) else command.body.request_id
    )
    return Stamp(f"{type(command).__name__}:{own_id}", actor, digest(command.body), basis, command.body)


def output_id(tool: type[t.Tool], generation: int, own_id: str) -> str:
    """An agent's ids count within its generation, because a new agent starts again from `reply-1`."""
    return f"{tool.__name__}:{generation}:{own_id}"


def of_agent(call: t.AssistanceTool, generation: int, actor: Actor) -> Stamp:
    tool = type(call).__name__
    match call:
        case t.Send(partial=True):
            # Nothing of it is stored, so it is neither a repeat of the finished reply nor in conflict with that.
            return Stamp(tool, actor)
        case t.ProposePatch(patch_id=own_id) | t.Send(reply_id=own_id) | t.Ask(question_id=own_id):
            pass
        case t.SearchReference(request_id=own_id):
            call = replace(call, query=normalize_query(call.query))
        case _:
            # Reads and acknowledgements have no id. The state alone shows that one has been made already.
            return Stamp(tool, actor)
    return Stamp(output_id(type(call), generation, own_id), actor, digest(call), content=call)
