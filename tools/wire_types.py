"""Writes the page's wire types and limits from the msgspec contracts, so that the two cannot drift apart.

With `--check` it writes nothing, and fails when the committed file is stale.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType, UnionType

import msgspec
from msgspec import inspect

from codraft_contracts import audiences, audit, bodies, bridge, frames, limits, refusals, registry, values, views
from codraft_contracts.forms import manifest
from codraft_contracts.references import source

TARGET = Path(__file__).parent.parent / "frontend/src/core/generated/wire.ts"
MODULES = [values, audiences, refusals, manifest, source, registry, bodies, views, audit, frames, bridge]
PLAIN: dict[type[inspect.Type], str] = {
    inspect.AnyType: "unknown",
    inspect.NoneType: "null",
    inspect.BoolType: "boolean",
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.StrType: "string",
    inspect.DateTimeType: "string",
}
# These names are taken in TypeScript.
RENAMED = {"Record": "FormRecord"}
# Callers write values of these types by hand, so the fields that were added after a release must stay optional.
ADDED_SINCE_RELEASE = {
    "FormManifest": {"editable"},
    "Interact": {"source", "suggest"},
    "InteractBody": {"source", "suggest"},
}


def spell(info: inspect.Type) -> str:
    match info:
        case inspect.Metadata():
            return spell(info.type)
        case inspect.StructType():
            return RENAMED.get(info.cls.__name__, info.cls.__name__)
        case inspect.LiteralType():
            return " | ".join(json.dumps(value) for value in info.values)
        case inspect.UnionType():
            return " | ".join(spell(member) for member in info.types)
        case inspect.ListType():
            item = spell(info.item_type)
            return f"({item})[]" if "|" in item else f"{item}[]"
        case inspect.DictType():
            return f"Record<string, {spell(info.value_type)}>"
    return PLAIN[type(info)]


def interface(info: inspect.StructType, *, sent: bool) -> str:
    """A property with a default may be left out of what a page sends, but is there in what it reads.

    One whose default is `UNSET` may be missing from either.
    """
    config = info.cls.__struct_config__
    lines = [f"  {info.tag_field}: {json.dumps(info.tag)};"] if info.tag_field else []
    for field in info.fields:
        may_be_unset = field.default is msgspec.NODEFAULT and field.default_factory is msgspec.NODEFAULT
        is_added = field.name in ADDED_SINCE_RELEASE.get(spell(info), ())
        optional = not field.required and (sent or config.omit_defaults or may_be_unset or is_added)
        lines.append(f"  {field.encode_name}{'?' if optional else ''}: {spell(field.type)};")
    doc = " ".join((info.cls.__doc__ or "").split()).replace("*/", "* /")
    return (f"/** {doc} */\n" if doc else "") + f"export interface {spell(info)} {{\n" + "\n".join(lines) + "\n}"


def declarations(module: ModuleType) -> Iterator[str]:
    for name, value in vars(module).items():
        if isinstance(value, type) and issubclass(value, msgspec.Struct) and value.__module__ == module.__name__:
            info = inspect.type_info(value)
            if isinstance(info, inspect.StructType) and info.fields:
                yield interface(info, sent=module is bodies)
        elif isinstance(value, UnionType):
            yield f"export type {name} = {spell(inspect.type_info(value))};"


def render() -> str:
    parts = ["// Generated from the Python contracts by tools/wire_types.py. Do not edit."]
    parts += [declaration for module in MODULES for declaration in declarations(module)]
    parts.append("\n".join(f"export const {name} = {value};" for name, value in vars(limits).items() if name.isupper()))
    return "\n\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    if not parser.parse_args().check:
        TARGET.write_text(render(), encoding="utf-8")
    elif TARGET.read_text(encoding="utf-8") != render():
        sys.exit(f"{TARGET.name} is stale. Run: python tools/wire_types.py")


if __name__ == "__main__":
    main()
