"""`codraft backup` and `codraft restore`."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from codraft.checkpoint_files import checkpoints_of, journal_in
from codraft.commands.fence import SIGN_OUTS
from codraft.connecting import folder_of, open_nats, outside_nats
from codraft.nats_server import private_server
from codraft.operations import restore as restoring
from codraft.operations.archive import Archive
from codraft.operations.backup import Damaged, Tally, back_up
from codraft.operations.damage import listed
from codraft.options import Json, Replicas, Where, grouped
from codraft.output import cell, print_json
from codraft.problem import Problem
from codraft.progress import progress
from codraft.running import run_interruptibly
from codraft_broker.damage.inspection import Inspected
from codraft_broker.log.stream import StoreFull
from codraft_contracts.connection import NatsAccess, connect


@grouped
def backup(
    file: Path,
    where: Where,
    force: Annotated[bool, typer.Option("--force", help="Replace the file, if there is one.")] = False,
    allow_damage: Annotated[
        bool, typer.Option("--allow-damage", help="Back up a damaged store too, with a list of what is missing.")
    ] = False,
    json: Json = False,
) -> None:
    """Write the log and the records to one file, whether or not Codraft is running. Exits 1 if they are damaged."""
    if file.exists() and not (force and file.is_file()):
        raise Problem(f"{file} exists already. Name a new file{', or add --force' if file.is_file() else ''}.")

    async def main() -> Inspected:
        # No broker is started, because it would add to a store that may be damaged, or might not start on one.
        async with open_nats(where, broker=False) as access, connect(access, "operator") as client:
            with progress("Backing up") as advance:
                return await back_up(client, where, file, advance, allow_damage=allow_damage)

    try:
        found = run_interruptibly(main())
    except Damaged as damaged:
        if json:
            print_json({"file": None, "damage": damaged.damage})
        heading = "The store is damaged, so no backup was made. To back up what is left, add --allow-damage."
        raise Problem(listed(heading, damaged.damage)) from None
    if found.unsigned:
        print(f"codraft: {found.unsigned}", file=sys.stderr)
    tally = Tally(found.log, found.records)
    if json:
        damage = {"damage": found.damage} if found.damage else {}
        print_json({"file": str(file), "bytes": file.stat().st_size, **asdict(tally), **damage})
    else:
        print(f"Backed up {tally} to {file}.")
        if found.damage:
            print(listed("The store is damaged. The backup holds this list of what is missing:", found.damage))


@grouped
def restore(
    file: Path,
    where: Where,
    replicas: Replicas = 1,
    check: Annotated[bool, typer.Option("--check", help="Only check that the file, and its store, are whole.")] = False,
    json: Json = False,
) -> None:
    """Restore a backup into an empty folder or an empty NATS, and raise the fence."""
    archive = Archive(file)
    made_at, found = archive.header().made_at, restoring.survey(archive)

    async def main() -> None:
        async with _target(where) as access, connect(access, "operator") as client:
            with progress("Restoring", found.tally.log + found.tally.records) as advance:
                await restoring.restore(client, archive, found, replicas, advance)

    if not check:
        try:
            run_interruptibly(main())
        except StoreFull:
            raise Problem("The store has no room for this backup. Make room, then restore again.") from None
    if json:
        counts = {**asdict(found.tally), "live_launches": len(found.live)}
        damage = {"damage": found.damage} if found.damage else {}
        print_json({"made_at": made_at, **counts, "restored": not check, **damage})
    elif check:
        print(f"{file} {'can be restored' if found.damage else 'is whole'}: {found.tally}, from {cell(made_at)}.")
    else:
        print(f"Restored {found.tally}, from {cell(made_at)}. Every Launch that was live then is now stopped.")
        print("The fence is up, so no agent gets anything. See `codraft fence status`, then `codraft fence lift`.")
        print(SIGN_OUTS)
        if (kept := checkpoints_of(where)) and not journal_in(kept).exists():
            print(f"There are no checkpoints in {kept}. If you have the old ones, copy them there first.")
    if found.damage:
        damage_list = listed("It is the backup of a damaged store, and lacks what that had lost:", found.damage)
        if check:
            raise Problem(damage_list)
        print(damage_list, file=sys.stderr)


@asynccontextmanager
async def _target(where: Where) -> AsyncIterator[NatsAccess]:
    """With no broker, which would make streams of its own."""
    if access := outside_nats(where):
        yield access
    else:
        async with private_server(folder_of(where)) as access:
            yield access
