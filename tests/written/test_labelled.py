import pytest

from codraft_contracts.written import find_labelled, split_labelled

LABELS = {"name", "age", "city", "notes", "schedule", "post: code", "1. choice"}


def is_label(text):
    return text.lower() in LABELS


def pairs(text):
    return [(found.label, found.value) for found in find_labelled(text, is_label)]


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("Name: Ines", "Name: Ines"),
        ("\ufeff  Name\xa0:\xa0Ines \r\n", "Name\xa0:\xa0Ines"),
        ("Name\uff1aInes", "Name\uff1aInes"),
        ("Name\tInes", "Name\tInes"),
        ("\tName:\t\tInes\t", "Name:\t\tInes"),
        ("Name = Ines", "Name = Ines"),
        ("Name\r\nInes", "Name\r\nInes"),
        ("Name:\n  Ines", "Name:\n  Ines"),
        ("Name *\nInes", "Name *\nInes"),
        ("### Name\n\nInes", "Name\n\nInes"),
        ("- Name: Ines", "Name: Ines"),
        ("•\tName: Ines", "Name: Ines"),
        ("12) Name: Ines", "Name: Ines"),
        ("> > * Name: Ines", "Name: Ines"),
        ("> Name\n> Ines", "Name\n> Ines"),
        ("**Name:** Ines", "**Name:** Ines"),
        ("**Name**: Ines", "**Name**: Ines"),
        ("*Name:* Ines", "*Name:* Ines"),
        ("__Name:__ Ines", "__Name:__ Ines"),
        ("**Name: Ines**", "**Name: Ines"),
        ("Name: **Ines**", "Name: **Ines**"),
        ("**Name:**\nInes", "**Name:**\nInes"),
        ("| Name | Ines |", "Name | Ines"),
        ("| Field | Value |\n|---|:-:|\n| **Name** | Ines |", "**Name** | Ines"),
        ("| Name |\n|---|\n| Ines |", "Ines"),
    ],
)
def test_a_label_and_its_value(text, quote):
    [found], left_over = split_labelled(text, is_label)
    assert (found.label, found.value, text[found.start : found.end], left_over) == ("Name", "Ines", quote, [])


@pytest.mark.parametrize(
    "value", ["*/5 * * * *", "* * * * *", "2**8", "**a** or **b**", "a=b: c", "5*", "__init__", "> 65"]
)
@pytest.mark.parametrize("layout", ["Schedule: {}", "* **Schedule:** {}", "**Schedule**: {}", "Schedule\t{}"])
def test_a_value_keeps_its_own_marks(layout, value):
    assert pairs(layout.format(value)) == [("Schedule", value)]


@pytest.mark.parametrize(
    "text",
    [
        "Name\tAge\nInes\t34",
        "Name\tShoe size\tAge\r\nInes\t38\t34\r\n",
        "\tName\tCity\tAge\n1\tInes\t\t34",
        '"Name"\t"Age"\n"Ines"\t"34"',
        "| Name | Age |\n| --- | --- |\n| Ines | 34 |",
        "| Name | Ines |\n| --- | --- |\n| Age | 34 |",
        "Name\tInes\nAge\t34",
        "Name\tShoe\tAge\tHat\nInes\t38\t34\t7",
        "Sort by\tCity\nName\tInes\nAge\t34",
        "Name\tInes\tAge\t34",
        "Name: Ines\tAge: 34",
        "Name: Ines; Age: 34",
        "Name: Ines, Age = 34",
        "Name\nInes\nAge\n34",
        "Hello,\n\nName: Ines\nCity:\nAge: 34\nNotes:\n\nThanks",
        "Name: Ines\nCity:\nShoe size: 38\nAge: 34",
    ],
)
def test_a_record_in_any_layout(text):
    assert pairs(text) == [("Name", "Ines"), ("Age", "34")]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ('Name\tNotes\nInes\t"Says ""hi""\r\n\tand goes"', [("Name", "Ines"), ("Notes", 'Says "hi"\n\tand goes')]),
        ('Name\t"Nes" Silva', [("Name", '"Nes" Silva')]),
        ("| Notes | a \\| b |", [("Notes", "a | b")]),
        ("Post: code: 02134", [("Post: code", "02134")]),
        ("1. Choice: a", [("1. Choice", "a")]),
        ("Notes:\n1. a\n2. b\nThanks", [("Notes", "a\nb")]),
        ("Notes\n3. März 1990", [("Notes", "3. März 1990")]),
        ("Schedule\n* 9 * * *", [("Schedule", "* 9 * * *")]),
        ('Notes: {"a": 1, age: 2}', [("Notes", '{"a": 1, age: 2}')]),
        ("Notes: one, two: three", [("Notes", "one, two: three")]),
        ("Name\tAge", []),
        ("Name\tAge\tCity", []),
        ("My name is Ines", []),
    ],
)
def test_harder_text(text, found):
    assert pairs(text) == found
