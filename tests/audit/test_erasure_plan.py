"""Which subjects an erasure takes, and that it takes no others."""

from datetime import timedelta

from audit import clinic
from audit.logs import Forgery, memory_stream
from audit.test_answers import LATER, attachment_in, time_of
from audit.test_erasure import stages
from codraft_broker.erasure.owners import Owners, OwnersKeeper
from codraft_broker.erasure.plan import Planner
from codraft_contracts.erasing import Wanted
from codraft_contracts.pacing import Pacer
from codraft_contracts.refusals import Refusal
from codraft_contracts.users import User

ZOE = User("", "zoe")


async def chosen(messages, action="erase", index=None, **wanted):
    """The names of the sessions, and how many claims go with them."""
    log = memory_stream(messages)
    planner = Planner(log, Owners(log, index or memory_stream()), Wanted(action, **wanted), Pacer(part=1))
    plan = await planner.plan(lambda _: None)
    return plan if isinstance(plan, Refusal) else ([target.name for target in plan.sessions], len(plan.claims))


async def test_a_user_is_taken_by_their_exact_name_and_site(log):
    names, claims = await chosen(log, user=ZOE)
    assert ({clinic.SESSION, clinic.WALKTHROUGH, attachment_in(Forgery(log))} <= set(names), claims) == (True, 1)
    for other in (User("", "Zoe"), User("", " zoe"), User("shop", "zoe")):
        assert await chosen(log, user=other) == ([], 0)
    assert await chosen(log, before=LATER, site="shop") == ([], 0)
    assert await chosen(log, before=LATER, site="") == (names, 1)


async def test_a_claim_goes_only_with_its_own_attachment(log):
    attachment = attachment_in(Forgery(log))
    assert await chosen(log, session=clinic.SESSION) == ([clinic.SESSION], 0)
    assert await chosen(log, session=attachment) == ([attachment], 1)


async def test_age_is_from_the_last_use_and_an_erasure_is_no_use(log):
    ended = time_of(Forgery(log), "Ended")
    for messages, action in ((log, "erase"), ((await stages(log))[-1], "retire")):
        assert await chosen(messages, action, before=ended) == ([], 0)
        assert await chosen(messages, action, before=ended + timedelta(seconds=1)) == ([clinic.SESSION], 0)


async def test_a_walkthrough_of_format_1_goes_with_its_session_and_never_before_it(clinic_logs):
    log, part = clinic_logs[1], attachment_in(Forgery(clinic_logs[1]), 1)
    assert await chosen(log, session=clinic.WALKTHROUGH) == ([clinic.WALKTHROUGH, part], 0)
    assert f"a part of session {clinic.WALKTHROUGH}" in (await chosen(log, session=part)).error
    assert part not in (await chosen(log, before=time_of(Forgery(log), "Ended", nth=1)))[0]


async def test_an_index_that_is_ahead_of_a_log_which_went_backwards_is_not_believed(log):
    index = memory_stream()
    await index.append("codraft.live.owners", b"%d" % (len(log) + 1), expected=0)
    assert await chosen(log, index=index, user=ZOE) == await chosen(log, user=ZOE)
    await OwnersKeeper(memory_stream(log), index, len(log)).open()
    assert index.messages == []


async def test_a_session_that_cannot_be_read_is_taken_so_that_it_is_reported(log):
    last = [stored for stored in log if stored.subject.endswith(clinic.SESSION)][-1]
    damaged = [stored._replace(data=b"{") if stored == last else stored for stored in log]
    assert clinic.SESSION in (await chosen(damaged, user=ZOE))[0]
