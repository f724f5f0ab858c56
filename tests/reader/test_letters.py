"""What the real model reads in a letter."""

import random
import textwrap

import pytest

from codraft_agents.reader import inquiry
from reader.forms import CLAIM, LETTER, PATIENT, applied, form_of, suggested, text

FROM_THE_LETTER = {
    "name": "Ines Duarte",
    "email": "ines.duarte@example.com",
    "phone": "(415) 555-0134",
    "incident.date": "2026-12-22",
    "incident.time": "14:30",
    "damage": ["Bumper", "Trunk"],
    "repair_cost": 1850,
    "injured": False,
    "police_report": True,
}
WHAT_HAPPENED = {"incident.description": "A van reversed into my parked car outside the library."}
REFERRAL = """To the front desk,

My name is Ana Sofia Ruiz and I was born on March 3rd, 1990. I live at 418 Larkspur Avenue, Apt. 2, Dayton, OH 45402,
and my phone is 937-555-0128. I do not smoke. My insurance provider is Summit Care, and my member ID is SC-9011726.

My emergency contact is Tom Baker, and his phone is 937-555-0164.
"""


def wrapped(letter):
    opening, *body, signature = letter.split("\n\n")
    return "\n\n".join([opening, *(textwrap.fill(part, 72) for part in body), signature])


@pytest.mark.parametrize(
    "as_pasted",
    [
        LETTER,
        "\ufeff" + LETTER.replace("\n", "\r\n"),
        textwrap.indent(LETTER, "> ", lambda _: True),
        wrapped(LETTER),
        "From: Ines Duarte <ines.duarte@example.com>\nTo: Sam Holt <claims@insurer.example>\n"
        f"Date: 24 December 2026\nSubject: My car\n\n{LETTER}",
    ],
    ids=["plain", "BOM and CRLF", "quoted", "wrapped", "with headers"],
)
def test_a_letter_fills_the_form_however_it_was_pasted(read, as_pasted):
    reading = read(CLAIM, as_pasted)
    assert (applied(reading), suggested(reading)) == (FROM_THE_LETTER, WHAT_HAPPENED)
    assert all(placed.quote in as_pasted for placed in reading.placed)


def test_a_value_quotes_the_words_as_they_were_written(read):
    quotes = {placed.field["path"][-1]: placed.quote for placed in read(CLAIM, LETTER).placed}
    assert (quotes["date"], quotes["repair_cost"]) == ("last Tuesday", "$1,850.00")


def test_a_quote_that_also_occurs_earlier_takes_in_enough_to_be_found(read):
    form = form_of(seats={"type": "integer", "title": "Seats"})
    (placed,) = read(form, "Our office at Pier 12 is closed.\nSeats: 12").placed
    assert (placed.value, placed.quote) == (12, "Seats: 12")


def test_names_and_addresses_are_split_and_each_person_keeps_their_own(read):
    assert applied(read(PATIENT, REFERRAL)) == {
        "first": "Ana",
        "middle": "Sofia",
        "last": "Ruiz",
        "born": "1990-03-03",
        "phone": "937-555-0128",
        "home.street": "418 Larkspur Avenue, Apt. 2",
        "home.city": "Dayton",
        "home.state": "OH",
        "home.zip": "45402",
        "contact.name": "Tom Baker",
        "contact.phone": "937-555-0164",
        "insurer": "Summit Care",
        "member": "SC-9011726",
        "smokes": "No",
    }


@pytest.mark.parametrize(
    ("taken_out", "name"),
    [
        ("My emergency contact is Tom Baker, and his phone is 937-555-0164.", "contact"),
        ("My insurance provider is Summit Care, and my member ID is SC-9011726.", "insurer member"),
        ("My name is Ana Sofia Ruiz and I was born on March 3rd, 1990.", "first last born"),
        (",\nand my phone is 937-555-0128", "phone"),
    ],
)
def test_a_field_that_the_letter_does_not_give_is_not_applied(read, taken_out, name):
    assert taken_out in REFERRAL
    filled = {each.split(".")[0] for each in applied(read(PATIENT, REFERRAL.replace(taken_out, "")))}
    assert filled
    assert not filled & set(name.split())


@pytest.mark.parametrize(
    ("field", "says"),
    [
        ({"type": "boolean", "title": "I agree to the terms"}, "I agree to the terms."),
        ({"type": "boolean", "title": "I certify that this is true"}, "I certify that this is true: yes"),
        ({"type": "boolean", "title": "Send me the newsletter"}, "Please send me the newsletter."),
        ({"title": "Do you consent to a background check?", "enum": ["Yes", "No"]}, "I consent to a background check."),
        ({"title": "Do you consent to photos?", "enum": ["Yes", "No", "Ask me"]}, "Do you consent to photos? Yes"),
        (
            {"type": "boolean", "title": "We may share your details", "description": "Privacy policy"},
            "We may share your details: yes",
        ),
        ({"title": "Photos", "enum": ["I consent", "I refuse"]}, "Photos: I consent"),
        *(
            ({"type": "boolean", "title": title}, f"{title}: yes")
            for title in (
                "Owner assumes all liability for injuries",
                "Share my data with partners",
                "Send me offers by e-mail",
                "OK to text me",
                "The information above is correct",
                "Ich stimme zu",
                "Acepto los términos",
                "J'accepte les conditions",
            )
        ),
        (text("Signature"), "Signature: Ines Duarte"),
    ],
)
def test_a_consent_or_a_declaration_is_only_ever_suggested(read, field, says):
    for message in (says, f"{LETTER}\n{says}"):
        reading = read(form_of(it=field), message)
        assert (applied(reading), list(suggested(reading))) == ({}, ["it"])


def test_a_heading_says_whose_a_labelled_value_is(read):
    message = "Emergency contact:\nName: Tom Baker\nPhone: 937-555-0164\n\nName: Ana Ruiz\nPhone: 937-555-0128"
    assert applied(read(PATIENT, message)) == {
        "contact.name": "Tom Baker",
        "contact.phone": "937-555-0164",
        "first": "Ana",
        "last": "Ruiz",
        "phone": "937-555-0128",
    }


def test_a_bare_label_is_only_suggested_for_a_field_about_someone_else(read):
    form = form_of(guardian_email=text("Guardian email", format="email"))
    reading = read(form, f"{REFERRAL}\nYours sincerely,\nAna Ruiz\nEmail: ana@example.com")
    assert (applied(reading), suggested(reading)) == ({}, {"guardian_email": "ana@example.com"})


def test_a_unit_that_the_label_states_is_left_out_of_the_value(read):
    assert applied(read(form_of(size=text("Parcel size (cm)")), "Parcel size: 40 x 30 x 20 cm")) == {
        "size": "40 x 30 x 20"
    }


def test_a_sentence_after_a_label_is_not_taken_as_a_name(read):
    letter = "Guest name: Ana Ruiz would like to stay with you for three nights in May, and will bring her own dog."
    reading = read(form_of(guest=text("Guest name")), letter)
    assert applied(reading) | suggested(reading) == {"guest": "Ana Ruiz"}


def test_a_letter_does_not_replace_what_the_form_holds(read):
    reading = read(CLAIM, LETTER, held={"name": "Inês Duarte", "repair_cost": 1850, "damage": ["Door"]})
    assert suggested(reading)["name"] == "Ines Duarte"
    assert applied(reading)["damage"] == ["Door", "Bumper", "Trunk"]
    assert "repair_cost" not in applied(reading) | suggested(reading)


def test_a_choice_that_is_denied_is_not_taken(read):
    form = form_of(diet={"title": "Meal", "enum": ["Vegan", "Vegetarian", "Halal"]})
    assert applied(read(form, f"{LETTER}\nI am not vegan, but I would like the vegetarian meal.")) == {
        "diet": "Vegetarian"
    }


def test_a_date_that_could_be_two_is_a_question(read):
    reading = read(CLAIM, LETTER.replace("last Tuesday", "on 4/3/2026"), locale=None)
    (question,) = reading.ambiguous
    assert (question.typed, sorted(question.choices)) == ("4/3/2026", ["3 April 2026", "4 March 2026"])
    assert "incident.date" not in applied(reading) | suggested(reading)


def test_the_model_reads_a_bounded_amount_however_many_fields_there_are(read, models, monkeypatch):
    answerer, tokens = models[0], []
    ask = answerer.ask

    def counting(question, text, stretches):
        tokens.append(sum(answerer.count_tokens(text, stretch) for stretch in stretches))
        return ask(question, text, stretches)

    monkeypatch.setattr(answerer, "ask", counting)
    others = {f"other_{number}": text(f"Warehouse shelf {number}") for number in range(290)}
    reading = read(form_of(**others, **CLAIM.schema["properties"]), LETTER)
    assert applied(reading).items() >= {"name": "Ines Duarte", "repair_cost": 1850}.items()
    assert 0 < sum(tokens) <= inquiry.TOTAL_TOKENS[0]


def test_any_text_is_read_without_an_error_and_with_true_quotes(read):
    chance = random.Random(0)
    pieces = [
        *REFERRAL.split(" "),
        *LETTER.split(" "),
        *"\n\n\t:=\"'()|>*-.,;?",
        "**",
        "\r\n",
        "é",
        "👍",
        "İ",
        "1.",
        "Name:",
    ]
    placed = 0
    for length in [1, 2, 3, 5, 8, 13, 21] * 2 + [60]:
        message = "".join(chance.choice(pieces) + chance.choice(["", " ", " "]) for _ in range(length))
        for each in read(PATIENT, message, asked=chance.choice([[], ["reason"], ["first", "last", "member"]])).placed:
            placed += 1
            assert each.quote.strip()
            assert each.quote in message
    assert placed


def test_rows_in_json_are_not_taken_for_a_templates_blank(read):
    row = {"type": "object", "properties": {"what": text("What")}}
    form = form_of(town=text("Town"), items={"type": "array", "title": "Items", "items": row})
    reading = read(form, 'Town: York\nItems: [{"what": "Wheel"}, {"what": "Lock"}]')
    assert applied(reading) == {"town": "York", "items": [{"what": "Wheel"}, {"what": "Lock"}]}
