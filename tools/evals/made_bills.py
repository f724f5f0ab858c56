"""Invoices and receipts with known values. The layouts in `bills/` are model-made, and every firm in them is invented.

A layout is HTML with `$name` for each value. Its first line is a comment with its `Settings` as JSON, and what stands
between `<!--row-->` and `<!--/row-->` is repeated for each item. Chromium prints it.
"""

import html
import io
import os
import random
import re
import shutil
import subprocess
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import pypdfium2
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal

LAYOUTS = Path(__file__).with_name("bills")
PICTURE_SCALE = 2
_ROW = re.compile(r"<!--row-->(.*?)<!--/row-->", re.S)
_STYLE = (
    "<meta charset=utf-8><style>body{font:10pt sans-serif}table{border-collapse:collapse;margin:14px 0}"
    "td,th{padding:3px 8px;text-align:left}.w{width:100%}.r,.n tr>:nth-child(n+2){text-align:right}"
    ".e{margin-left:auto}.f{display:flex;justify-content:space-between;align-items:start;gap:24px}</style>"
)
_FIRMS = "Alderbrook Norvale Kestrelia Brightmoor Tessaro Halvorn Marlowick Ondine Pellucid Quarrion"
_TRADES = "Supplies Systems Trading Works Digital Partners"
_PEOPLE = ("Ines Duarte", "Tomas Reyl", "Amara Okafor", "Wei Lindqvist", "Priya Nandor")
_GOODS = {
    "office": "Copy paper A4|Toner cartridge 415X|USB-C cable 2 m|Desk lamp|Monitor arm|Total Care screen wipes"
    "|Ergonomic office chair with adjustable armrests, lumbar support and castors for hard floors|27 inch monitor",
    "services": "Compute instances|Object storage|Design workshop|Support plan|Data transfer|Domain renewal"
    "|Migration of the customer database to the new cluster, with testing and documentation",
    "food": "Flat white|Club sandwich|Sparkling water|Caesar salad|Orange juice|Lemon tart|Soup of the day",
    "hotel": "Room charge|Breakfast|Parking|Minibar|Laundry|Room service",
    "de": "Druckerpapier A4|Wartung Server|Netzwerkkabel 5 m|Beratung vor Ort|Schreibtischlampe",
    "fr": "Papier A4|Maintenance du serveur|Câble réseau 5 m|Prestation de conseil|Lampe de bureau",
    "nl": "Printpapier A4|Onderhoud server|Netwerkkabel 5 m|Advies op locatie|Bureaulamp",
    "es": "Papel A4|Mantenimiento del servidor|Cable de red 5 m|Consultoría|Lámpara de escritorio",
    "it": "Carta A4|Manutenzione del server|Cavo di rete 5 m|Consulenza|Lampada da tavolo",
}


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    """`dates` is a CLDR pattern. In `number`, each 9 becomes a digit. `expects` are the fields that the layout has."""

    locale: str
    currency: str
    dates: str
    number: str
    goods: str
    legal_form: str = ""
    tax_percent: int = 20
    items: tuple[int, int] = (2, 5)
    most_cents: int = 30_000
    most_quantity: int = 4
    has_fee: bool = False
    is_also_photographed: bool = False
    expects: tuple[str, ...] = ("receipt_number", "date", "total", "merchant", "currency", "items")


class PrintingError(Exception):
    """Chromium made no PDF. The message says why."""


@dataclass(frozen=True)
class Sample:
    """`expected` is by the fields of the example's expense claim."""

    name: str
    content: bytes
    expected: dict[str, Any]
    is_english: bool = True
    is_a_picture: bool = False


def samples_of(layout: Path, count: int) -> list[Sample]:
    comment, _, body = layout.read_text().partition("\n")
    settings = msgspec.json.decode(comment.removeprefix("<!--").removesuffix("-->"), type=Settings)
    is_english, samples = settings.locale.startswith("en"), []
    for seed in range(count):
        page, expected = _filled(body, settings, random.Random(f"{layout.stem} {seed}"))
        samples.append(Sample(f"{layout.stem}-{seed}.pdf", _printed(page), expected, is_english))
    if settings.is_also_photographed:
        first = samples[0]
        samples.append(Sample(f"{layout.stem}-0.jpg", _photographed(first.content), first.expected, is_english, True))
    return samples


def _filled(body: str, settings: Settings, chance: random.Random) -> tuple[str, dict[str, Any]]:
    def digits(pattern: str) -> str:
        return re.sub("9", lambda _: str(chance.randint(1, 9)), pattern)

    def spelled(**amounts: Decimal) -> dict[str, str]:
        """`$total` has its currency, and `$total_n` is the bare number."""
        bare = {f"{name}_n": format_decimal(v, "#,##0.00", locale=settings.locale) for name, v in amounts.items()}
        return bare | {
            name: format_currency(v, settings.currency, locale=settings.locale) for name, v in amounts.items()
        }

    def written(days_later: int) -> str:
        return format_date(day + timedelta(days_later), settings.dates, locale=settings.locale)

    day = date(2025, 1, 1) + timedelta(chance.randrange(700))
    goods, count = _GOODS[settings.goods].split("|"), chance.randint(*settings.items)
    items, rows = [], []
    for position, name in enumerate(chance.sample(goods * (1 + (count - 1) // len(goods)), count), 1):
        quantity, price = (
            chance.randint(1, settings.most_quantity),
            Decimal(chance.randint(150, settings.most_cents)) / 100,
        )
        amount, its_tax = quantity * price, _share(quantity * price, settings.tax_percent)
        items.append((name, amount, its_tax))
        row = {"name": html.escape(name), "quantity": quantity, "position": position, "code": digits("A-9999")}
        rows.append(row | {"day": written(-2)} | spelled(price=price, amount=amount, row_tax=its_tax))
    net = sum((amount for _, amount, _ in items), Decimal(0))
    tax = sum((its_tax for _, _, its_tax in items), Decimal(0))
    fee = Decimal(chance.randint(300, 1500)) / 100 if settings.has_fee else Decimal(0)
    total = net + tax + fee
    deposit, cash, earlier = _share(total, 30), (total // 20 + 1) * 20, _share(total, chance.randint(70, 140))
    firm = f"{chance.choice(_FIRMS.split())} {chance.choice(_TRADES.split())}"
    values = {
        "firm": f"{firm} {settings.legal_form}".strip(),
        "domain": firm.lower().replace(" ", ""),
        "person": chance.choice(_PEOPLE),
        "number": digits(settings.number),
        "rate": str(settings.tax_percent),
        "order": digits("999-99999"),
        "account": digits("99999999"),
        "vat": digits("999999999"),
        "date": written(0),
        "due": written(30),
        "ordered": written(-4),
        "start": written(-31),
        "end": written(-1),
        **spelled(net=net, tax=tax, fee=fee, total=total, deposit=deposit, balance=total - deposit, zero=Decimal(0)),
        **spelled(cash=cash, change=cash - total, earlier=earlier, before_fee=net + tax, half_tax=tax / 2),
    }
    page = _ROW.sub(
        lambda found: "".join(Template(found[1]).substitute(values | row) for row in rows).replace("$", "&#36;"), body
    )
    expected = {
        "receipt_number": values["number"],
        "date": day.isoformat(),
        "total": float(total),
        "merchant": values["firm"],
        "currency": settings.currency,
        "items": [{"description": name, "amount": float(amount)} for name, amount, _ in items],
    }
    return _STYLE + Template(page).substitute(values), {name: expected[name] for name in settings.expects}


def _share(amount: Decimal, percent: int) -> Decimal:
    return (amount * percent / 100).quantize(Decimal("0.01"), ROUND_HALF_UP)


def _printed(page: str) -> bytes:
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        raise PrintingError("Chromium prints them, and it is not on the PATH. Run `make chromium`.")
    with TemporaryDirectory() as folder:
        source, printed = Path(folder, "bill.html"), Path(folder, "bill.pdf")
        source.write_text(f"<!doctype html>{page}")
        options = ["--headless", "--no-pdf-header-footer", "--disable-background-networking"]
        options += [f"--user-data-dir={folder}/profile", f"--print-to-pdf={printed}"]
        # Chromium's sandbox does not start for root.
        options += ["--no-sandbox"] if os.geteuid() == 0 else []
        finished = subprocess.run([program, *options, source], check=False, capture_output=True, text=True)
        if finished.returncode or not printed.exists():
            last_line = finished.stderr.strip().rpartition("\n")[2]
            raise PrintingError(f"{program} printed no PDF, and exited with {finished.returncode}. {last_line}".strip())
        return printed.read_bytes()


def _photographed(pdf: bytes) -> bytes:
    """Its first page, a little askew, as a JPEG."""
    picture = pypdfium2.PdfDocument(pdf)[0].render(scale=PICTURE_SCALE).to_pil().convert("L")
    saved = io.BytesIO()
    picture.rotate(0.7, expand=True, fillcolor=235, resample=3).save(saved, "JPEG", quality=55)
    return saved.getvalue()
