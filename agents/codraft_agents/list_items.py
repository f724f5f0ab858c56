"""Which of a context's entries describes the items of each list."""

from codraft_agents.findings import Field


def items_by_list(fields: list[Field]) -> dict[tuple[str | int, ...], Field]:
    """A context has entries for a row's fields and seldom for the row, so that one is made, with their `keys`."""
    items = {tuple(field["path"][:-1]): field for field in fields if field["path"][-1] == "*"}
    for field in fields:
        path = field["path"]
        if "*" in path[:-1] and (key := path[(at := path.index("*")) + 1]) != "*":
            row = items.get(tuple(path[:at]), {"path": path[: at + 1], "label": "", "type": "object"})
            items[tuple(path[:at])] = row | {"keys": list(dict.fromkeys([*row.get("keys", ()), key]))}
    return items
