"""The file that `--sites` names: one TOML table for each site. A fault in it is a `Problem` that says where."""

import difflib
import os
import re
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from codraft.origins import is_web_address, origin_of
from codraft.problem import Problem
from codraft.sizes import size_in_bytes
from codraft_contracts.shares import Shares
from codraft_contracts.sites import Signer
from codraft_contracts.users import DEFAULT_SITE, site_named
from codraft_contracts.values import Execution

SHORTEST_SECRET = 32
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")

Count = Annotated[int, msgspec.Meta(ge=0)]


class _Table(msgspec.Struct, kw_only=True):
    origins: list[str]
    secret_env: str | None = None
    secret_file: str | None = None
    jwks_url: str | None = None
    issuer: str | None = None
    audience: str | None = None
    forms: str | None = None
    models: list[str] | None = None
    launches_per_user: Count | None = None
    sockets_per_user: Count | None = None
    stored_per_user: Count | str | None = None
    daily_tokens_per_user: Count | None = None


@dataclass(frozen=True)
class SiteEntry:
    """A site as its table describes it. `signer` has no secret yet: a broker reads this file too, and needs none."""

    name: str
    origins: frozenset[str]
    forms: Path | None
    models: tuple[Execution, ...]
    shares: Shares
    signer: Signer
    secret_env: str | None
    secret_file: Path | None

    def signer_with_secret(self) -> Signer:
        if self.secret_env:
            source, secret = f"the variable {self.secret_env}", os.environ.get(self.secret_env, "").strip()
        elif self.secret_file:
            source, secret = f"the file {self.secret_file}", _read_text(self.secret_file).strip()
        else:
            return self.signer
        if not secret:
            raise Problem(f"The site {self.name} has no secret, because {source} is empty or not set.")
        check_secret(secret, f"The secret in {source}")
        return replace(self.signer, secret=secret)


def check_secret(secret: str, name: str) -> None:
    if len(secret) < SHORTEST_SECRET:
        raise Problem(f"{name} needs at least {SHORTEST_SECRET} characters. Try: openssl rand -hex 32")


def read_sites(file: Path, shares: Shares) -> list[SiteEntry]:
    """`shares` are the server's, which hold for a site wherever it names none of its own."""
    try:
        tables = tomllib.loads(_read_text(file))
    except (ValueError, RecursionError) as error:
        raise Problem(f"{file} is not valid TOML: {error}.") from None
    entries: list[SiteEntry] = []
    for name, table in tables.items():
        try:
            entry = _entry(name, table, file.parent, shares)
            _check_distinct(entry, entries)
        except Problem as problem:
            raise Problem(f"{file}, [{name}]: {problem}") from None
        entries.append(entry)
    return entries


def _read_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Problem(f"{file} cannot be read ({error.strerror}).") from None
    except UnicodeDecodeError:
        raise Problem(f"{file} is not UTF-8 text. Save it as UTF-8.") from None


def _entry(name: str, given: Any, folder: Path, shares: Shares) -> SiteEntry:
    if not isinstance(given, dict):
        raise Problem("Each setting belongs under a site's name in brackets, such as [claims].")
    if not _NAME.fullmatch(name):
        raise Problem("A site's name is up to 64 letters, digits, dots, hyphens and underscores.")
    if site_named(name) == DEFAULT_SITE:
        raise Problem(
            "That is the name of the site that --embed-secret and --allowed-origins describe. Choose another."
        )
    table = _checked_table(name, given)
    return SiteEntry(
        name=name,
        origins=frozenset(origin_of(origin, "`origins`") for origin in table.origins),
        forms=_path(table.forms, folder),
        models=_models(table.models),
        shares=_shares(table, shares),
        signer=_signer(name, table),
        secret_env=table.secret_env and table.secret_env.strip(),
        secret_file=_path(table.secret_file, folder),
    )


def _checked_table(name: str, given: dict[str, Any]) -> _Table:
    known = _Table.__struct_fields__
    for key, value in given.items():
        if key in known:
            continue
        if isinstance(value, dict):
            raise Problem(f'A name with a dot needs quotes, such as ["{name}.{key}"].')
        close = difflib.get_close_matches(key.lower(), known, n=1)
        advice = f"Did you mean `{close[0]}`?" if close else f"A site has: {', '.join(known)}."
        raise Problem(f"There is no setting `{key}`. {advice}")
    try:
        return msgspec.convert(given, _Table)
    except msgspec.ValidationError as error:
        raise Problem(f"{str(error).replace('$.', '')}.") from None


def _path(given: str | None, folder: Path) -> Path | None:
    if given is None:
        return None
    if not given.strip():
        raise Problem("A path is empty. Name one, or leave its setting out.")
    if any(character < " " for character in given.strip()):
        raise Problem(f"The path {given!r} holds a control character. Write / for a backslash, or use single quotes.")
    return folder / os.path.expanduser(given.strip())  # noqa: PTH111 - Path's can raise


def _signer(name: str, table: _Table) -> Signer:
    keys = [key for key in (table.secret_env, table.secret_file, table.jwks_url) if key and key.strip()]
    if len(keys) != 1:
        raise Problem("Give exactly one of `secret_env`, `secret_file` and `jwks_url`.")
    url = (table.jwks_url or "").strip() or None
    if url and not is_web_address(url):
        raise Problem(f"`jwks_url` takes an address such as https://example.com/.well-known/jwks.json, not {url!r}.")
    issuer, audience = (table.issuer or "").strip(), (table.audience or "").strip()
    return Signer(issuer or name, jwks_url=url, audience=audience or None)


def _models(given: list[str] | None) -> tuple[Execution, ...]:
    if given == []:
        raise Problem("`models` is empty. Name one, or leave it out to offer all but Claude Code and Codex.")
    models = []
    for text in given or ():
        provider, _, model = (part.strip() for part in text.partition("/"))
        if not provider or not model:
            raise Problem(f'`models` takes PROVIDER/MODEL, such as "reader/qa", not {text!r}.')
        models.append(Execution(provider=provider.lower(), model=model))
    return tuple(dict.fromkeys(models))


def _shares(table: _Table, shares: Shares) -> Shares:
    stored = table.stored_per_user
    own = {
        "launches": table.launches_per_user,
        "sockets": table.sockets_per_user,
        "stored_bytes": size_in_bytes(stored, "`stored_per_user`") if isinstance(stored, str) else stored,
        "daily_tokens": table.daily_tokens_per_user,
    }
    return replace(shares, **{name: value for name, value in own.items() if value is not None})


def _check_distinct(entry: SiteEntry, others: list[SiteEntry]) -> None:
    for other in others:
        if other.name.casefold() == entry.name.casefold():
            raise Problem(f"Its name differs from that of [{other.name}] only by letter case.")
        if other.signer.issuer == entry.signer.issuer:
            raise Problem(f"A token could not tell it from [{other.name}]: both have the issuer {entry.signer.issuer}.")
