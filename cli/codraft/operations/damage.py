"""How `doctor`, `audit verify`, `backup` and `restore` say that a store is damaged."""

import sys
from collections.abc import Iterator, Sequence

from nats.aio.client import Client

from codraft.checkpoint_files import checkpoints_of, journal_in, missing_checkpoints, own_keys
from codraft.options import Where
from codraft.output import cell
from codraft.problem import Problem
from codraft_broker.audit.signed import Signed
from codraft_broker.checkpoints.journal import BrokenCheckpoints
from codraft_broker.damage.inspection import Inspected, OnBatch, inspect_store
from codraft_broker.log import api
from codraft_contracts import subjects
from codraft_contracts.inventory import Damage

MOST_SHOWN = 20
WHAT_TO_DO = (
    "If you have just restored a backup, see `codraft fence status`. Otherwise keep what is left with "
    "`codraft backup --allow-damage`. Then restore a sound backup beside these checkpoints, or go on with this store."
)


async def inspect_with_checkpoints(
    client: Client, where: Where, on_batch: OnBatch = lambda _: None, *, salvage: bool = False
) -> Inspected:
    """Checkpoints that cannot be read have nothing to say against the store. Doctor has a row of their own for them."""
    path, signed = checkpoints_of(where), None
    try:
        if missing := missing_checkpoints(where):
            raise Problem(missing)
        if path and journal_in(path).exists():
            signed = Signed(journal_in(path), own_keys(path))
        elif path and where.checkpoints:
            raise Problem(f"There are none in {path}.")
    except (Problem, BrokenCheckpoints, OSError) as error:
        print(f"codraft: The log's end was not compared with the checkpoints. {error}", file=sys.stderr)
    return await inspect_store(client, signed, on_batch, salvage=salvage)


async def messages_in_log(client: Client) -> int:
    """As NATS counts them, which includes any that it cannot read."""
    info = await api.stream_info(client, subjects.LOG_STREAM)
    return info.state.messages if info else 0


def lines_of(damage: Sequence[Damage], rest: str = "--json lists them all") -> Iterator[str]:
    yield from (cell(each.error) for each in damage[:MOST_SHOWN])
    if len(damage) > MOST_SHOWN:
        yield f"And {len(damage) - MOST_SHOWN:,} more: {rest}."


def listed(heading: str, damage: Sequence[Damage], rest: str = "--json lists them all") -> str:
    return "\n  ".join([heading, *lines_of(damage, rest)])
