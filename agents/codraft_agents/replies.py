"""What the offline helper and the reader say. They say "proposed": only the page knows what was applied."""

from collections import Counter

from codraft_agents.findings import Field, Placed, Reading, Unsettled
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import field_name

MOST_NAMED = 4
MOST_LISTED = 20
LABEL_CHARACTERS = 80


def report(form: Form, reading: Reading, asking: Unsettled | None, missing: list[Field], advice: str) -> str:
    """`asking` gets a question of its own, so it is left out here."""
    proposed = [placed for placed in reading.placed if placed.sure]
    suggested = [placed for placed in reading.placed if not placed.sure]
    unplaced = reading.unplaced + [
        f"{full_label(form, unsure.field)}: {unsure.typed[:80]} could be {' or '.join(unsure.choices)}. Which is it?"
        for unsure in reading.ambiguous
        if unsure is not asking
    ]
    lines = []
    if proposed:
        lines.append(f"I proposed {_named_or_counted(form, proposed)}.")
    if suggested:
        lines.append(f"I only suggested {_named_or_counted(form, suggested)}, for you to check.")
    if unplaced:
        lines += ["I could not place:", *(f"- {line[:240]}" for line in unplaced[:MOST_LISTED])]
    if len(unplaced) > MOST_LISTED:
        lines.append(f"…and {len(unplaced) - MOST_LISTED} more.")
    lines += reading.notes
    if not reading.placed and not asking:
        lines.append(advice if unplaced or reading.notes else f"I found nothing new for this form in that. {advice}")
    if missing:
        lines.append(still_needed(form, missing, ask=not reading.ambiguous))
    return "\n".join(lines)


def still_needed(form: Form, missing: list[Field], *, ask: bool) -> str:
    question = "What should it be?" if len(missing) == 1 else "What should they be?"
    return f"Still needed: {labels_of(form, missing)}. {question if ask else ''}".rstrip()


def question_about(form: Form, unsure: Unsettled) -> str:
    thing = {"date": "date", "time": "time"}.get(unsure.field.get("format", ""), "one")
    return f"{full_label(form, unsure.field)}: which {thing} is {unsure.typed[:80]}?"


def _named_or_counted(form: Form, placed: list[Placed]) -> str:
    """The receipt under the reply lists them all."""
    labels = [full_label(form, each.field) for each in placed if each.row is None]
    rows = Counter(full_label(form, each.field) for each in placed if each.row is not None)
    named = labels if len(labels) <= MOST_NAMED else [f"{len(labels)} values"]
    return listed(named + [f"{count} {'row' if count == 1 else 'rows'} of {label}" for label, count in rows.items()])


def labels_of(form: Form, fields: list[Field]) -> str:
    return listed([full_label(form, field) for field in fields])


def sections_of(form: Form, field: Field) -> list[str]:
    """The labels of the groups around a field, outermost first."""
    groups = (form.nodes.get(field_name(field["path"][:length])) for length in range(1, len(field["path"])))
    return [group.field.label for group in groups if group]


def full_label(form: Form, field: Field) -> str:
    """With its group, since two groups often have the same fields: "Phone" under "Emergency contact"."""
    label, sections = clip(field["label"], LABEL_CHARACTERS), sections_of(form, field)
    label = f"“{label}”" if label.endswith("?") else label
    return f"{clip(sections[-1], LABEL_CHARACTERS)} \u203a {label}" if sections else label


def listed(labels: list[str]) -> str:
    if len(labels) > MOST_LISTED:
        labels = [*labels[:MOST_LISTED], f"{len(labels) - MOST_LISTED} more"]
    return " and ".join(filter(None, [", ".join(labels[:-1]), *labels[-1:]])) or "nothing here"
