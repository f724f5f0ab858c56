"""`codraft forms check` loads forms exactly as the server would, and needs no server and no data."""

from pathlib import Path
from typing import Annotated, Any

import typer

from codraft.options import Json, option
from codraft.output import cell, print_json
from codraft.problem import Problem
from codraft_contracts.forms.catalog import form_files, load_form
from codraft_contracts.forms.controls import compare_controls
from codraft_contracts.forms.form import Form, FormError

app = typer.Typer(help="Check forms.", no_args_is_help=True)


@app.callback()
def forms() -> None:
    """Work with the JSON Schemas that define forms."""


@app.command()
def check(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="JSON Schema files, or folders of them.")],
    as_json: Json = False,
    html: Annotated[Path | None, typer.Option(metavar="PAGE", help="Also check this page's controls.")] = None,
    data: Annotated[Path | None, option("data", "Not used by this command.")] = None,
) -> None:
    """Say what an agent may help with, what is withheld, and why."""
    page = _read_page(html) if html else None
    reports = [_report(file, page) for file in _expanded(files)]
    for report in reports:
        if as_json:
            print_json(report)
        else:
            typer.echo(_text(report))
    if not all(report["ok"] for report in reports):
        raise typer.Exit(1)


def _expanded(paths: list[Path]) -> list[Path]:
    try:
        files = [file for path in paths for file in (form_files(path) if path.is_dir() else [path])]
    except FormError as error:
        raise Problem(str(error)) from None
    if not files:
        raise Problem(f"There is no .json file in {paths[0]}.")
    return files


def _read_page(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Problem(f"Cannot read {path} ({error.strerror}).") from None
    except UnicodeDecodeError:
        raise Problem(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _report(file: Path, page: str | None) -> dict[str, Any]:
    try:
        form = load_form(file)
    except FormError as error:
        return {"file": cell(file), "ok": False, "fields": [], "error": cell(FormError(error.cause, error.place))}
    mismatch = _mismatch(form, page) if page is not None else None
    fields = [node.field for node in form.nodes.values() if not node.children and not node.is_item]
    return {
        "file": cell(file),
        "ok": mismatch is None,
        "id": form.manifest.id,
        "fields": [field.name for field in fields if field.disclosure != "never"],
        "opt_in": {field.name: field.withheld_because for field in fields if field.disclosure == "opt_in"},
        "never": {field.name: field.withheld_because for field in fields if field.disclosure == "never"},
        "error": mismatch,
    }


def _mismatch(form: Form, page: str) -> str | None:
    missing, strays = compare_controls(form, page)
    sides = {"fields with no control": missing, "controls with no field": strays}
    return "; ".join(f"{side}: {', '.join(names)}" for side, names in sides.items() if names) or None


def _text(report: dict[str, Any]) -> str:
    lines = [f"{report['file']}: {'ok' if report['ok'] else report['error']}"]
    if "id" in report:
        ticked = [name for name in report["fields"] if name not in report["opt_in"]]
        lines.append(f"  form {report['id']}, fields that an agent may fill: {len(report['fields'])}")
        lines += [f"  shared at Launch: {', '.join(ticked)}"] if ticked else []
        lines += [f"  shared only if ticked: {name}. {why}" for name, why in report["opt_in"].items()]
        lines += [f"  never shared or filled: {name}. {why}" for name, why in report["never"].items()]
    return "\n".join(map(cell, lines))
