"""What is kept of a user's sign-outs, how a dashboard's copy of it is believed, and what the audit checks of it."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from audit.logs import Forgery, Memory, memory_stream
from codraft_broker.audit.verify import verify
from codraft_broker.log.chain import Stamp
from codraft_broker.log.store import Store
from codraft_broker.sign_ins import cache, state
from codraft_contracts import limits
from codraft_contracts.events import Actor
from codraft_contracts.sign_ins import SECOND, EndedSignIns, microseconds
from codraft_contracts.tasks import background
from codraft_contracts.users import User

ZOE = User("", "zoe")
NOW = datetime(2027, 1, 1, 0, 0, 0, 400_000, UTC)


def sign_in_and_out(times, apart):
    """Each cookie that was ended, the state after each stored sign-out, and the last state."""
    ended, cookies, stored = EndedSignIns(), [], []
    for number in range(times):
        now = NOW + number * apart
        if not ended.ends_cookie(microseconds(now)):
            cookies.append(microseconds(now))
            (event,) = state.sign_out(ended, ZOE, cookies[-1], now)
            stored.append(ended := event.ended)
    return cookies, stored, ended


def test_signing_out_over_and_over_keeps_and_stores_a_bounded_amount_and_revives_nothing():
    cookies, stored, ended = sign_in_and_out(3 * 3600, timedelta(seconds=1))
    assert len(stored) == 3 * (limits.SIGN_OUTS_REMEMBERED + 1)
    assert max(len(each.cookies) for each in stored) == limits.SIGN_OUTS_REMEMBERED
    assert all(state.sign_out(ended, ZOE, cookie, NOW) == [] for cookie in cookies)
    assert not ended.revokes(0)


def test_signing_out_every_day_never_touches_another_browser_and_every_few_hours_never_pauses():
    _, stored, ended = sign_in_and_out(400, timedelta(days=1))
    assert (len(stored), len(ended.cookies), ended.cookies_before) == (400, 31, 0)
    assert len(sign_in_and_out(400, timedelta(hours=3))[1]) == 400


@pytest.mark.parametrize(("microsecond", "seconds"), [(0, 1), (700_000, 1), (800_000, 2)])
def test_a_revocation_reaches_to_a_whole_second_that_is_safely_ahead(microsecond, seconds):
    now = NOW.replace(microsecond=microsecond)
    (event,) = state.revoke(EndedSignIns(cookies=(5,)), ZOE, now)
    assert event.ended == EndedSignIns(revoked_before=microseconds(NOW.replace(microsecond=0)) + seconds * SECOND)
    assert state.revoke(event.ended, ZOE, now - timedelta(minutes=1)) == []


async def store(stream, rule):
    stamp = Stamp("SignOut", Actor.of(ZOE))
    await Store(stream, lambda: NOW).transact(state.SIGN_INS, ZOE.digest, stamp, rule)


async def test_a_dashboard_reads_the_log_once_for_a_user_and_again_only_while_its_follower_is_behind(monkeypatch):
    clock, reads = [100.0], []
    monkeypatch.setattr(cache, "monotonic", lambda: clock[0])
    stream = memory_stream()
    copy, head = cache.SignInCache(stream), stream.head

    async def counted_head(subject):
        reads.append(subject)
        return await head(subject)

    async def probe():
        async with background(copy.keep_fresh(0)):
            await asyncio.sleep(0)

    stream.head = counted_head
    await probe()
    assert [await copy.of(ZOE) for _ in range(20)] == [EndedSignIns()] * 20
    assert len(reads) == 1

    await store(stream, lambda ended, now: state.revoke(ended, ZOE, now))
    clock[0] += cache.TRUST_SECONDS
    await probe()
    assert (await copy.of(ZOE)).revokes(0)

    await store(stream, lambda ended, now: state.sign_out(ended, ZOE, 2**62, now))
    for stored in stream.messages:
        copy.hear(stored)
    reads.clear()
    assert ((await copy.of(ZOE)).cookies, reads) == ((2**62,), [])


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda event, envelope: None, None),
        (lambda event, envelope: event["ended"].pop("revokedBefore"), "good again"),
        (lambda event, envelope: event["ended"]["cookies"].pop(0), "good again"),
        (lambda event, envelope: event.update(user="sam"), "another user"),
        (lambda event, envelope: envelope["actor"].update(name="sam"), "does not come from its user"),
    ],
)
async def test_verify_finds_a_sign_out_that_revives_a_sign_in_or_is_anothers(spoil, fault):
    stream, later = memory_stream(), microseconds(NOW) + 9 * SECOND
    await store(stream, lambda ended, now: state.revoke(ended, ZOE, now))
    for cookie in (later, later + 1):
        await store(stream, lambda ended, now, cookie=cookie: state.sign_out(ended, ZOE, cookie, now))
    forgery = Forgery(stream.messages)
    spoil(*forgery.find("SignedOut", 1)[:2])
    found = (await verify(Memory(forgery.sealed()))).fault
    assert fault in found.error if fault else found is None
