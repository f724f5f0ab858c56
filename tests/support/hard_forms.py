"""Forms and values that are small, or within the limits, and could still take a validator minutes."""

from typing import Literal

from pydantic import BaseModel

TEXT = {"type": "string"}


class And(BaseModel):
    op: Literal["and"]
    args: list["And | Or | Not | str"]


class Or(BaseModel):
    op: Literal["or"]
    args: list["And | Or | Not | str"]


class Not(BaseModel):
    op: Literal["not"]
    args: list["And | Or | Not | str"]


class Search(BaseModel):
    filter: And | Or | Not | str


FILTER = Search.model_json_schema()
DATES = {"properties": {"days": {"type": "array", "items": {"type": "string", "format": "date"}}}}


def nested_filter(levels, leaf):
    for level in range(levels):
        leaf = {"op": ("and", "or", "not")[level % 3], "args": [leaf]}
    return {"filter": leaf}


def doubled(levels, keyword="allOf", innermost=TEXT, **beside):
    """Each definition uses the next one twice."""
    definitions = {f"d{n}": {keyword: [{"$ref": f"#/$defs/d{n + 1}"}] * 2, **beside} for n in range(levels)}
    return {"$defs": definitions | {f"d{levels}": innermost}, "properties": {"x": {"$ref": "#/$defs/d0"}}}


def list_of(item, **beside):
    return {"properties": {"x": {"type": "array", "items": item, **beside}}}
