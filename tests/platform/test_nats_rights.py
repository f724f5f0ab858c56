"""Each role's rights, as a real server enforces them."""

import nats
import nats.errors
import pytest

from codraft.data_folder import DataFolder
from codraft.nats_server import private_server
from codraft_contracts.connection import connect

STREAMS = {
    "CODRAFT_LOG": ("broker", "codraft.log"),
    "CODRAFT_LIVE": ("broker", "codraft.live"),
    "CODRAFT_RECORDS": ("dashboard", "codraft.records"),
}
ROLES = {"gateway", "replier", "relay", "broker", "dashboard", "operator", "eraser"}

# Beside the operator, who may do anything.
PUBLISHERS = {
    "codraft.command.gateway": {"gateway"},
    "codraft.command.dashboard": {"dashboard"},
    "codraft.command.operator": set(),
    "codraft.bridge.form": {"gateway"},
    "codraft.dashboards.tab": {"dashboard"},
    "codraft.brokers": {"broker"},
    "codraft.log.session.a": {"broker"},
    "codraft.live.a": {"broker", "eraser"},
    "codraft.records.task.a": {"dashboard"},
    "codraft.records.erased": {"dashboard", "eraser"},
    "_INBOX.gateway.a": {"replier", "relay"},
    "_INBOX.dashboard.a": {"replier", "relay"},
    "_INBOX.operator.a": {"replier"},
    "_INBOX.broker.a": set(),
    "$JS.API.STREAM.MSG.GET.CODRAFT_LOG": {"broker", "dashboard", "eraser"},
    "$JS.API.CONSUMER.CREATE.CODRAFT_LOG": {"broker", "dashboard", "eraser"},
    "$JS.FC.CODRAFT_LOG.reader.a": {"broker", "dashboard", "eraser"},
    "$JS.API.STREAM.MSG.GET.CODRAFT_RECORDS": {"dashboard", "eraser"},
    "$JS.API.STREAM.CREATE.CODRAFT_LOG": {"broker"},
    "$JS.API.STREAM.CREATE.MIRROR": set(),
    "$JS.API.STREAM.PURGE.CODRAFT_LIVE": {"broker", "eraser"},
    "$JS.API.STREAM.PURGE.CODRAFT_LOG": set(),
    "$JS.API.STREAM.UPDATE.CODRAFT_LOG": set(),
    "$JS.API.STREAM.DELETE.CODRAFT_LOG": set(),
    "$JS.API.STREAM.MSG.DELETE.CODRAFT_LOG": {"eraser"},
    "$JS.API.STREAM.MSG.DELETE.CODRAFT_RECORDS": {"eraser"},
    "$JS.API.STREAM.DELETE.CODRAFT_RECORDS": set(),
}
SUBSCRIBERS = {
    ">": set(),
    "codraft.log.>": set(),
    "codraft.command.*": {"broker"},
    "codraft.brokers": {"broker"},
    "codraft.bridge.>": {"dashboard"},
    "codraft.records.>": set(),
    "codraft.dashboards.>": {"dashboard"},
    "_INBOX.>": set(),
    "_INBOX.gateway.>": {"gateway"},
    "_INBOX.broker.>": {"broker"},
    "_INBOX.dashboard.>": {"dashboard"},
    "_INBOX.replier.>": set(),
}


@pytest.fixture
async def access(tmp_path):
    """A server for each test, because the operator's right to delete the streams is tried by deleting them."""
    async with private_server(DataFolder(tmp_path)) as access:
        for stream, (owner, prefix) in STREAMS.items():
            async with connect(access, owner) as client:
                await client.jetstream().add_stream(name=stream, subjects=[f"{prefix}.>"])
        yield access


async def round_trip(client):
    # A flush can overtake what the client still buffers, so it takes two to know that the server has seen it all.
    await client.flush()
    await client.flush()


async def allowed(access, role, action):
    async with connect(access, role) as client:
        await action(client)
        await round_trip(client)
        assert client.last_error is None or "permissions violation" in str(client.last_error)
        return client.last_error is None


@pytest.mark.parametrize("role", sorted(ROLES))
async def test_a_role_may_publish_only_where_its_work_needs(access, role):
    may = {name for name in PUBLISHERS if await allowed(access, role, lambda client, name=name: client.publish(name))}
    assert may == {name for name, roles in PUBLISHERS.items() if role in roles | {"operator"}}


@pytest.mark.parametrize("role", sorted(ROLES))
async def test_a_role_may_subscribe_only_where_its_work_needs(access, role):
    may = {
        name for name in SUBSCRIBERS if await allowed(access, role, lambda client, name=name: client.subscribe(name))
    }
    assert may == {name for name, roles in SUBSCRIBERS.items() if role in roles | {"operator"}}


@pytest.mark.parametrize(
    ("reader", "stream"),
    [
        ("broker", "CODRAFT_LOG"),
        ("broker", "CODRAFT_LIVE"),
        ("dashboard", "CODRAFT_LOG"),
        ("dashboard", "CODRAFT_RECORDS"),
    ],
)
async def test_a_reader_can_get_follow_and_pull_what_the_owner_appended(access, reader, stream):
    owner, prefix = STREAMS[stream]
    subject = f"{prefix}.read_by_{reader}"
    async with connect(access, owner) as writer, connect(access, reader) as client:
        await writer.jetstream().publish(subject, b"event")
        js = client.jetstream()
        assert (await js.get_last_msg(stream, subject)).data == b"event"
        follower = await js.subscribe(subject, stream=stream, ordered_consumer=True)
        assert (await follower.next_msg(10)).data == b"event"
        puller = await js.pull_subscribe(subject, stream=stream)
        assert (await puller.fetch(1, 10))[0].data == b"event"
        assert await js.delete_consumer(stream, (await puller.consumer_info()).name)


async def test_the_gateway_can_neither_write_nor_read_the_log(access):
    async with connect(access, "gateway") as gateway, connect(access, "broker") as broker:
        overheard = await gateway.subscribe("codraft.log.>")
        answers = await gateway.subscribe("_INBOX.gateway.answers")
        await round_trip(gateway)
        await broker.jetstream().publish("codraft.log.a", b"event")

        await gateway.publish("codraft.log.a", b"from the gateway")
        await gateway.publish("$JS.API.STREAM.MSG.GET.CODRAFT_LOG", b'{"seq": 1}', reply=answers.subject)
        await round_trip(gateway)

        assert (await broker.jetstream().publish("codraft.log.a", b"next")).seq == 2
        assert (await broker.jetstream().get_msg("CODRAFT_LOG", 1)).data == b"event"
        await round_trip(gateway)
        assert (overheard.pending_msgs, answers.pending_msgs) == (0, 0)


async def test_an_answer_to_the_gateway_reaches_its_inbox_and_never_the_log(access):
    async with (
        connect(access, "gateway") as gateway,
        connect(access, "broker") as broker,
        connect(access, "replier") as replier,
    ):
        commands = await broker.subscribe("codraft.command.*", queue="brokers")
        answers = await gateway.subscribe("_INBOX.gateway.answers")
        await round_trip(broker)
        for reply in ("codraft.log.forged", answers.subject):
            await gateway.publish("codraft.command.gateway", reply=reply)
            await replier.publish((await commands.next_msg(10)).reply, b"answer")
        assert (await answers.next_msg(10)).data == b"answer"
        await broker.jetstream().publish("codraft.log.later")
        with pytest.raises(nats.js.errors.NotFoundError):
            await broker.jetstream().get_last_msg("CODRAFT_LOG", "codraft.log.forged")


async def test_nobody_gets_in_without_the_roles_own_password(access):
    for credentials in ({}, {"user": "operator", "password": access.passwords["gateway"]}):
        with pytest.raises(nats.errors.Error, match="Authorization Violation"):
            await nats.connect(access.urls[0], allow_reconnect=False, **credentials)
