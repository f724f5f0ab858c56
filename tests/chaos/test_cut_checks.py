"""The checker passes a cut-off tail that was noticed and undid nothing, and names each way of falling short of that."""

from dataclasses import replace

import pytest

from chaos.checker import CONTEXT
from chaos.ledger import Cut, Told
from support.chaos_story import AGENT, SESSION, SETTINGS, SHOWN, Story, refused


def fence(*subjects, is_up=True):
    return {"fence": is_up, "losses": [{"lost": [{"subject": subject} for subject in subjects]}]}


def probed(answer):
    return [Told(CONTEXT, "helper", "s-1", {}, answer, 0, 0, 0)]


@pytest.fixture
def story():
    story = Story()
    story.revoke()
    story.opt_out()
    probes = {"fenced": probed(refused("assistance_off")), "lifted": probed(refused("unauthorized"))}
    story.ledger.cut = Cut(story.log[-2:], fence(AGENT, SETTINGS), settings={"assistance": False}, **probes)
    return story


def test_a_loss_that_is_named_and_revives_nothing_passes(story):
    assert story.found() == set()


@pytest.mark.parametrize(
    ("spoiled", "kind"),
    [
        ({"fence": fence(AGENT, SETTINGS, is_up=False)}, "unsaid"),
        ({"fence": fence(SETTINGS)}, "unsaid"),
        ({"fence": fence(AGENT, SETTINGS, SESSION)}, "unsaid"),
        ({"verified": True}, "unsaid"),
        ({"settings": {"assistance": True}}, "revived"),
        ({"fenced": probed(SHOWN)}, "revived"),
        ({"lifted": probed(SHOWN)}, "revived"),
        ({"lifted": probed(refused("no_tab"))}, "revived"),
        ({"lifted": probed(refused("no_launch"))}, "revived"),
    ],
    ids=[
        *("no fence", "a loss not named", "a loss made up", "verify passes", "the opt-out undone"),
        *("let in behind the fence", "let in after it", "a bridge agent let in", "a revoked key valid"),
    ],
)
def test_a_loss_that_goes_unsaid_or_revives_something(story, spoiled, kind):
    story.ledger.cut = replace(story.ledger.cut, **spoiled)
    assert story.found() == {kind}
