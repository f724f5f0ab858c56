"""Seeded schemas and values. Definitions refer to each other freely, so most of the schemas are recursive."""

from random import Random

KEYS = ("a", "b", "c")
SCALARS = (None, True, 0, 1, 2.5, 7, "", "a", "ab", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaab", "2030-01-31")
DRAFTS = {
    4: "http://json-schema.org/draft-04/schema#",
    7: "http://json-schema.org/draft-07/schema#",
    2019: "https://json-schema.org/draft/2019-09/schema",
    2020: "https://json-schema.org/draft/2020-12/schema",
}
DEFINITIONS = 4
_TYPES = ("object", "array", "string", "integer", "number", "boolean", "null")
_PATTERNS = ("^a+$", "^(a+)+$", "b", r"^(?=.*b)\w{2,}$", "^((?!ab).)*$", r"^(a)\1")


class Schemas:
    """A reference on the same value leads only to a later definition, since a form may not be defined as itself."""

    def __init__(self, seed):
        self._random = Random(seed)
        self._draft = self._random.choice(list(DRAFTS))

    def form(self):
        definitions = {f"d{n}": self._schema(3, n + 1) for n in range(DEFINITIONS)}
        properties = {key: self._schema(2, 0) for key in KEYS}
        return {"$schema": DRAFTS[self._draft], "definitions": definitions, "type": "object", "properties": properties}

    def _schema(self, levels, first_target):
        random = self._random
        if first_target < DEFINITIONS and random.random() < (0.3 if levels else 0.6):
            return {"$ref": f"#/definitions/d{random.randrange(first_target, DEFINITIONS)}"}
        schema = {}
        for _ in range(random.randint(1, 3)):
            is_leaf = not levels or random.random() < 0.3
            schema |= self._assertion() if is_leaf else self._applicator(levels - 1, first_target)
        return schema

    def _assertion(self):
        random, count = self._random, self._random.randint(0, 2)
        bound = {"minimum": 1, "exclusiveMinimum": True} if self._draft == 4 else {"exclusiveMinimum": 1}
        return random.choice([
            {"type": random.sample(_TYPES, random.randint(1, 5))}, {"enum": random.sample(SCALARS[2:], 4)},
            {"const": random.choice(SCALARS)}, {"required": random.sample(KEYS, 1)}, {"minItems": count},
            {"maxProperties": count + 1}, {"maxLength": count}, bound, {"uniqueItems": True}, {"format": "date"},
            {"pattern": random.choice(_PATTERNS)}, {"dependencies": {"a": ["b"]}}, {"dependentRequired": {"b": ["c"]}},
        ])  # fmt: skip

    def _applicator(self, levels, first_target):
        def same():
            return self._schema(levels, first_target)

        def inner():
            return self._schema(levels, 0)

        def rest():
            return self._random.random() < 0.6 and inner()

        leading, others = ("prefixItems", "items") if self._draft == 2020 else ("items", "additionalItems")
        return self._random.choice([
            lambda: {self._random.choice(("allOf", "anyOf", "oneOf")): [same() for _ in range(3)]},
            lambda: {self._random.choice(("allOf", "anyOf", "oneOf")): [same()] * 2},
            lambda: {"not": same()},
            lambda: {"if": same(), "then": same(), "else": same()},
            lambda: {self._random.choice(("dependencies", "dependentSchemas")): {"a": same()}},
            lambda: {"properties": {key: inner() for key in self._random.sample(KEYS, 2)}},
            lambda: {"patternProperties": {"^[ab]": inner()}},
            lambda: {"additionalProperties": rest()},
            lambda: {"propertyNames": self._assertion()},
            lambda: {"items": inner()},
            lambda: {leading: [inner()], others: rest()},
            lambda: {"contains": inner()},
            lambda: {"contains": inner(), "minContains": self._random.randint(0, 2), "maxContains": 2},
            lambda: {"unevaluatedProperties": rest()},
            lambda: {"unevaluatedItems": rest()},
        ])()  # fmt: skip


def value(random, parts):
    """A value of about so many parts. A container often has one member, so large values are deep as well as wide."""
    if parts <= 1:
        return random.choice(SCALARS)
    if random.random() < 0.5:
        keys = random.sample(KEYS, random.randint(1, 3))
        return {key: value(random, (parts - 1) // len(keys)) for key in keys}
    count = random.choice((1, 1, 2, 3, parts - 1))
    return [value(random, (parts - 1) // count) for _ in range(count)]


def values(random, parts):
    return {key: value(random, parts // len(KEYS)) for key in KEYS}
