"""A `Scenario` whose form came from its page."""

import msgspec
from msgspec.structs import replace

from codraft_broker.log.chain import Stamp
from codraft_broker.session import decide, stamps
from codraft_broker.session.control import Recipient
from codraft_contracts import bodies
from codraft_contracts import commands as c
from codraft_contracts.forms.page_definition import compile_page_definition
from codraft_contracts.values import PageState
from deciders.scenario import ANN, ID, KEY, Scenario, prepared, stage, start
from support.api import new_id
from support.page_form import CLAIM

FORM_ID = "page:claim"


class PageScenario(Scenario):
    def __init__(self, definition=CLAIM, *, from_page=True):
        super().__init__(compile_page_definition(definition, FORM_ID))
        self.append([replace(prepared(self.form), from_page=from_page)], Stamp(new_id(), stamps.SYSTEM))

    def redefine(self, definition, request_id=None):
        """The events, or the refusal's code. The story goes on under a definition that was taken."""
        command = c.ChangeDefinition(ANN, ID, bodies.ChangeDefinition(request_id or new_id(), definition))
        stamp, proposed = stamps.of_person(command, 1), compile_page_definition(definition, FORM_ID)
        inputs = decide.Inputs(self.settings, self.form, proposed)
        result = self._settle(decide.for_person(self.state, command, stamp, inputs, Recipient(KEY), self.now), stamp)
        if self.appended:
            self.form = proposed
        return result


def launched_from_page(fields=None, definition=CLAIM, **start_options):
    scenario = PageScenario(definition)
    assert scenario.when(start(0, fields, **start_options)) == scenario.appended, scenario.refusal
    scenario.context()
    return scenario


def stage_page(message_id, page, fields=None, unticked=None):
    command = stage(message_id, fields, unticked=unticked)
    return replace(command, body=replace(command.body, page=msgspec.convert(page, PageState)))


def entries(context):
    """A context's field entries, by name."""
    return {".".join(entry["path"]): entry for entry in context["form"]["fields"]}
