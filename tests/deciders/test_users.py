"""A user is a site and a name. The default site leaves no mark on what is stored or printed."""

import msgspec
from msgspec.structs import replace

from codraft_broker.bridge.state import Attachment, attached_without_launch, series_of
from codraft_broker.session import stamps
from codraft_contracts.events import Actor
from codraft_contracts.users import DEFAULT_SITE, User
from deciders.scenario import ADA, ANN, TASK, end, given, prepared

OTHER_ANN = replace(ANN, site="claims")


def test_a_user_of_the_default_site_is_stored_and_printed_by_name_alone():
    stored = msgspec.json.encode([prepared(), Actor.of(ANN.user), attached_without_launch(ANN.user, TASK, ADA)])
    assert b"site" not in stored
    assert (str(ANN.user), str(OTHER_ANN.user)) == ("ann", "claims/ann")


def test_the_same_name_on_another_site_is_another_user():
    assert given(prepared()).when(replace(end(), person=OTHER_ANN)) == "session_not_found"
    assert given(replace(prepared(), site="claims")).when(end()) == "session_not_found"
    hers, others = attached_without_launch(ANN.user, TASK, ADA), attached_without_launch(OTHER_ANN.user, TASK, ADA)
    assert series_of(hers) != series_of(others)
    assert not Attachment(others, 1).belongs_to(ANN)


def test_no_name_on_the_default_site_spells_another_sites_user():
    users = [OTHER_ANN.user, *(User(DEFAULT_SITE, name) for name in ("ann", "claims/ann", '["claims","ann"]'))]
    assert len({stamps.session_id(user, "request") for user in users}) == len(users)
