"""Which fields an agent's operations put a value into. The agent knows each such value, ticked or not."""

from collections.abc import Sequence

from codraft_broker.audit.logged_forms import nodes_along
from codraft_contracts.events import BridgeRequested, PatchProposed
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.values import Operation


def written_fields(form: Form, event: PatchProposed | BridgeRequested) -> set[str]:
    """Each unit on the way to a value that is not blank. A `never` field has no unit, and stands for itself."""
    names: set[str] = set()
    waiting = [([form.root, *nodes_along(form.root, each.path)], each.value) for each in _sets_in(event)]
    while waiting:
        nodes, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [(nodes + nodes_along(nodes[-1], [key]), inner) for key, inner in value.items()]
        elif isinstance(value, list):
            item = nodes + nodes_along(nodes[-1], [0])
            waiting += [(item, inner) for inner in value]
        elif not is_blank(value):
            for node in nodes:
                if node.unit or node.field.disclosure == "never":
                    names.add(node.unit or node.field.name)
    return names


def _sets_in(event: PatchProposed | BridgeRequested) -> Sequence[Operation]:
    operations = event.operations if isinstance(event, PatchProposed) else [event.operation]
    return [each for each in operations if each and each.op == "set"]
