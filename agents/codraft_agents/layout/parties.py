"""Who issued a bill, and to whom. The issuer seldom has a label, so several signs have to agree on it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from codraft_agents.layout.columns import COLUMNS
from codraft_agents.layout.document import Document
from codraft_agents.layout.grid import Cell, Fact
from codraft_agents.layout.vocabulary import PARTIES, Meaning, is_a_bills_label, plain, squashed

_LINES_OF_AN_ADDRESS = 5
_LINES_OF_A_LETTERHEAD = 4
# A letterhead is at the top and a footer at the bottom, so the middle of a long document is not searched.
_CELLS_AT_EACH_END = 200
_NAME_CHARACTERS = 60
_MOST_WORDS = 7
_MOST_PARTIES = 3
_TIME = re.compile(r"\d:\d\d")
_LEGAL_FORM = re.compile(
    r"[ ,]+(?:(?:Pty|Pvt|Pte|Private)\.? )?(?:(?i:ltd|limited|inc|llc|llp|plc|corp|corporation|gmbh(?: & co\.? kg)?)"
    r"|AG|KG|UG|e\.K|B\.?V|N\.?V|V\.?O\.?F|S\.?A\.?S|S\.?A\.?R\.?L|EURL|S\.?L\.?U?|S\.?A|S\.?[Rr]\.?[Ll]|S\.?p\.?A|AB"
    r"|Oy|ApS|Lda|Co|[Ss]p\. ?z ?o\. ?o|s\.r\.o)\b\.?"
)
_NAMED_IN_A_SENTENCE = re.compile(
    r"(?:(?:your )?(?:receipt|invoice) from|thank(?:s| you) for (?:shopping|dining|staying) (?:at|with)|welcome to) ",
    re.I,
)
_BETWEEN_PARTS = re.compile(r" [|•·\u2013\u2014-] |, (?!Inc|LLC|Ltd|S\.)| <")
_DOMAIN = re.compile(
    r"(?:www\.|https?://(?:www\.)?|\b(?:info|billing|sales|support|hello|accounts|contact)@)([\w-]{3,40})\."
)
_CONTACT = re.compile(r"\b(?:tel|phone|ph|fax|vat|abn|gstin|ust|siret|kvk|[cn]if)\b|www\.|\(\d{3}\) ?\d{3}", re.I)
_NOT_A_NAME = re.compile(
    r"[@:/]|www\.|\d{3}|^\d+\w? |\d$|\b(?:check ?-?(?:in|out)|page|seite|thanks?"
    r"|welcome|copy|original|duplicate|paid|bank|dear|summary"
    r"|statement|confirmation|invoice|receipt|rechnung|facture|factuur|factura|street|road|avenue|folio|itinerary)\b",
    re.I,
)


@dataclass(frozen=True)
class Parties:
    issuer: Fact[str] | None
    addressee: Fact[str] | None


def parties_of(document: Document) -> Parties:
    cells = document.grid.cells
    cells = list(dict.fromkeys(cells[:_CELLS_AT_EACH_END] + cells[-_CELLS_AT_EACH_END:]))
    named: dict[Meaning, list[Fact[str]]] = {Meaning.ISSUER: [], Meaning.ADDRESSEE: []}
    addressed: set[Cell] = set()
    for cell in cells:
        label, colon, rest = cell.text.partition(":")
        is_a_journey = squashed(label) in ("from", "to") and len(document.grid.lines[cell.line].cells) > _MOST_PARTIES
        if is_a_journey or (meaning := PARTIES.meaning_of(label)) is None:
            continue
        under = list(_labelled_by(document, cell, has_value=bool(rest.strip())))
        if meaning is Meaning.ADDRESSEE:
            addressed.update(under)
        skipped = len(cell.text) - len(rest.lstrip()) if colon and rest.strip() else 0
        if under and (name := _name_in(under[0], skipped)):
            # "From" may be a mail's sender, or where a journey began.
            is_sure = squashed(label) != "from" or bool(_LEGAL_FORM.search(name.value))
            named[meaning].append(Fact(name.value, name.start, name.end, is_sure))
    addressee = next(iter(named[Meaning.ADDRESSEE]), None)
    stated = [each for each in named[Meaning.ISSUER] if each.sure]
    if stated:
        first = stated[0]
        return Parties(Fact(first.value, first.start, first.end, len({each.value for each in stated}) == 1), addressee)
    free = [cell for cell in cells if cell not in addressed]
    return Parties(_unlabelled_issuer(document, free, addressee) or next(iter(named[Meaning.ISSUER]), None), addressee)


def _labelled_by(document: Document, label: Cell, *, has_value: bool) -> Iterator[Cell]:
    """The name and the address that a label such as "Bill to" has beside it or under it."""
    grid = document.grid
    right, below = grid.right_of(label), grid.below(label)
    is_beside = (
        right
        and not _is_a_label(right.text.partition(":")[0])
        and (not below or not _name_in(below, 0) or _is_a_pair(document, below))
    )
    cell = label if has_value else right if is_beside else below
    for _ in range(_LINES_OF_AN_ADDRESS):
        if cell is None:
            return
        yield cell
        following = grid.below(cell)
        cell = following if following and grid.lines[following.line].block == grid.lines[cell.line].block else None


def _is_a_pair(document: Document, cell: Cell) -> bool:
    """Whether it begins another row of a sheet of labels and values."""
    right = document.grid.right_of(cell)
    return (
        len(document.grid.lines[cell.line].cells) == 2 and bool(right) and not _is_a_label(right.text if right else "")
    )


def _unlabelled_issuer(document: Document, cells: list[Cell], addressee: Fact[str] | None) -> Fact[str] | None:
    domains = {squashed(found) for cell in cells for found in _DOMAIN.findall(plain(cell.text[:500]))}
    names: list[tuple[Cell, Fact[str], bool]] = []
    for cell in cells:
        opening = _NAMED_IN_A_SENTENCE.match(cell.text)
        name = _name_in(cell, opening.end() if opening else 0)
        if name and not (addressee and squashed(name.value) == squashed(addressee.value)):
            names.append((cell, name, bool(opening)))
    counts = Counter(squashed(name.value) for _, name, _ in names)
    firms = {squashed(name.value) for _, name, _ in names if _LEGAL_FORM.search(name.value)}
    is_a_tills = not addressee and bool(_TIME.search(document.text))
    scored = []
    for position, (cell, name, is_introduced) in enumerate(names):
        letters, bare = squashed(name.value), squashed(_LEGAL_FORM.sub("", name.value))
        heads_the_page = position == 0 and _is_in_the_letterhead(document, cell)
        has_domain = any(
            bare == each or (letters in firms and len(each) > 3 and bare.startswith(each)) for each in domains
        )
        if not (heads_the_page or has_domain or is_introduced or letters in firms):
            continue
        under = document.grid.lines[cell.line : cell.line + _LINES_OF_AN_ADDRESS]
        score = 2 * heads_the_page + 3 * has_domain + 3 * is_introduced + (letters in firms) + (counts[letters] > 1)
        # Further down than the first line, the words over a phone number may be the customer's name, or a label.
        may_be_its_own = letters in firms or (not firms and (cell.line == 0 or bool(addressee) or has_domain))
        score += may_be_its_own and any(_CONTACT.search(line.text) for line in under)
        # A till prints the shop's name, its address and the time, and names no customer.
        score += cell.line == 0 and not firms and len(under) > 1 and under[1].text[0].isdigit() and is_a_tills
        # With the addressee known, the only other firm is the issuer.
        score += bool(addressee) and firms == {letters}
        scored.append((score, bare, name))
    if not scored:
        return None
    score, bare, best = max(scored, key=lambda each: each[0])
    rival = max((other for other, its_name, _ in scored if its_name != bare), default=0)
    return Fact(best.value, best.start, best.end, score >= 3 and score >= rival + 2)


def _is_in_the_letterhead(document: Document, cell: Cell) -> bool:
    cells = document.grid.lines[cell.line].cells
    has_a_price = any(amount.is_money for each in cells for amount in document.amounts.get(each, ()))
    is_plain = len(cells) <= _MOST_PARTIES and not has_a_price and cell not in document.dates
    return cell.line < _LINES_OF_A_LETTERHEAD and is_plain


def _name_in(cell: Cell, start: int) -> Fact[str] | None:
    """A name may have an address after it, on the same line."""
    words = _BETWEEN_PARTS.split(cell.text[start : start + 4 * _NAME_CHARACTERS])[0]
    if legal := _LEGAL_FORM.search(words):
        words = words[: legal.end()] if not _LEGAL_FORM.match(words, legal.end()) else words
    else:
        words = words.rstrip(".,!")
    words, start = words.strip("*= "), start + len(words) - len(words.lstrip("*= "))
    is_short = 1 < len(words) <= _NAME_CHARACTERS and len(words.split()) <= _MOST_WORDS
    if not is_short or not words[0].isalnum() or not squashed(words) or _NOT_A_NAME.search(words) or _is_a_label(words):
        return None
    return Fact(words, cell.start + start, cell.start + start + len(words))


def _is_a_label(words: str) -> bool:
    return is_a_bills_label(words) or COLUMNS.meaning_of(words) is not None
