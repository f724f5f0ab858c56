"""Whether the agent of a bridge attachment that is being closed could go on in the next one of its series."""

from codraft_broker import keys
from codraft_broker.log.store import Store
from codraft_contracts import commands as c
from codraft_contracts import events as e


async def agent_could_return(store: Store, attached: e.BridgeAttached, command: c.Retire | c.Erase) -> bool:
    if attached.session_id:
        return False
    if attached.key_hash:
        pairing = (await store.load(keys.PAIRINGS, attached.recipient.model)).state
        return keys.vouches(pairing, attached.key_hash)
    # The agent is the user's own script. If the user is being retired, their name must not be stored again.
    return isinstance(command, c.Erase) or command.reason != "user"
