"""Words with places become lines, blocks and cells that line up."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from codraft_dashboard.files.layout import lay_out
from codraft_dashboard.files.rows import page_of

# Left, width, top and height.
PLACES = st.tuples(st.integers(0, 200), st.integers(0, 80), st.integers(0, 90), st.integers(1, 25))


def laid_out(*lines):
    """Each line is its height on the page, and its text as on a typewriter. Text is 10 high, and a character 5 wide."""
    words = [
        (5 * found.start(), 5 * found.end(), y, y + 10, found[0])
        for y, text in lines
        for found in re.finditer(r"\S+(?: \S+)*", text)
    ]
    return page_of(lay_out(words[::-1])).replace("\t", "|").split("\n")


def test_a_label_stays_beside_its_value_and_a_gap_ends_the_block():
    assert laid_out((0, "Invoice no:      42"), (12, "Date:   3 March 2025"), (50, "Thank you")) == [
        "Invoice no:|42",
        "Date:|3 March 2025",
        "",
        "Thank you",
    ]


def test_values_line_up_beneath_their_labels_when_one_is_missing():
    assert laid_out(
        (0, "Order     Due date     Total"),
        (12, "PO-7                   12.00"),
    ) == ["Order|Due date|Total", "PO-7||12.00"]


def test_addresses_side_by_side_stay_in_their_own_cells():
    assert laid_out(
        (0, "From            Bill to"),
        (12, "Ann Lee         Acme Ltd"),
        (24, "                Leeds"),
    ) == ["From|Bill to", "Ann Lee|Acme Ltd", "|Leeds"]


def test_a_padded_table_is_one_block_with_its_numbers_under_their_headers():
    assert laid_out(
        (0, "Item         Qty        Amount"),
        (28, "Tea                2            7.00"),
        (40, "in a pot"),
        (68, "Extras"),
        (96, "Cake                        1,200.00"),
        (108, "Jam               12            3.00"),
    ) == ["Item|Qty|Amount", "Tea|2|7.00", "in a pot", "Extras", "Cake||1,200.00", "Jam|12|3.00"]


def test_a_header_finds_its_column_when_no_row_is_full():
    assert laid_out(
        (0, "Item     Qty       Note   Amount"),
        (12, "Tea            2            7.00"),
    ) == ["Item|Qty|Note|Amount", "Tea|2||7.00"]


def test_amounts_centred_beside_a_wrapped_description_go_on_its_first_line():
    assert laid_out(
        (0, "Item      Qty   Amount"),
        (18, "Two"),
        (24, "            1     5.00"),
        (30, "lines"),
        (48, "Three"),
        (60, "short       2     6.00"),
        (72, "lines"),
    ) == ["Item|Qty|Amount", "Two|1|5.00", "lines", "Three|2|6.00", "short", "lines"]


def test_a_currency_sign_at_the_left_of_its_cell_stays_with_the_amount():
    assert laid_out((0, "Total    $      7.00")) == ["Total|$ 7.00"]


def test_labels_over_values_are_not_part_of_the_table_beneath():
    assert laid_out(
        (0, "Date        Ref"),
        (12, "3 March     A-1"),
        (40, "Item    Qty    Amount"),
    ) == ["Date|Ref", "3 March|A-1", "", "Item|Qty|Amount"]


@settings(max_examples=150, deadline=None)
@given(st.lists(PLACES, max_size=30))
def test_no_word_is_lost_or_repeated_wherever_it_stands(places):
    words = [(x, x + width, y, y + height, f"w{n}") for n, (x, width, y, height) in enumerate(places)]
    assert sorted(page_of(lay_out(words)).split()) == sorted(word[4] for word in words)
