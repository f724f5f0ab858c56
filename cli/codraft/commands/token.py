"""`codraft token`. It only signs, so it works whether or not a server is running."""

import os
import sys
from datetime import timedelta
from typing import Annotated

import typer

from codraft.connecting import folder_of, runtime_of, tokens_of
from codraft.data_folder import SECRETS
from codraft.options import DASHBOARD_PORT, Json, UsersSite, Where, grouped, option
from codraft.output import print_json
from codraft.problem import Problem
from codraft.public_url import parse_public_url
from codraft.running import accepted
from codraft_contracts import wire
from codraft_contracts.users import DEFAULT_SITE_NAME
from codraft_contracts.values import Person
from codraft_dashboard.sign_in.oidc_settings import is_oidc_name
from codraft_dashboard.tokens import OWNER

LINK_LIFETIME = timedelta(hours=1)


@grouped
def token(
    where: Where,
    user: Annotated[str | None, typer.Option(help="The plain user with exactly this name, not the owner.")] = None,
    site: UsersSite = DEFAULT_SITE_NAME,
    operator: Annotated[bool, typer.Option("--operator", help="Make that user an operator.")] = False,
    days: Annotated[float, typer.Option(help="How long the token is good for.", min=0, max=3650)] = 30,
    link: Annotated[bool, typer.Option("--link", help="Print a browser's sign-in link, good for an hour.")] = False,
    public_url: Annotated[str | None, option("public-url", "The dashboard's address, for the link.")] = None,
    json: Json = False,
) -> None:
    """Print a bearer token for the HTTP API: the owner's, or a plain user's."""
    if site and (user is None or operator or link):
        raise Problem("--site takes a --user. Only the default site has operators and sign-in links.")
    name = OWNER.name if user is None else user
    if not name.strip():
        raise Problem("--user is empty. Name a user, or leave it out for the owner.")
    person = accepted(wire.convert({"name": name, "operator": operator, "site": site}, Person))
    if person.user == OWNER.user:
        person = OWNER
    if is_oidc_name(name):
        raise Problem("A name of this shape belongs to a user of OpenID Connect, whom only their provider signs in.")
    folder = folder_of(where)
    makes_secrets = not (os.environ.get("CODRAFT_TOKEN_SECRET") or (folder.path / SECRETS).exists())
    if link:
        runtime = runtime_of(folder)
        usual = runtime.dashboard_url if runtime else f"http://127.0.0.1:{DASHBOARD_PORT}"
        url = parse_public_url(public_url) if public_url else usual
        kind, text = "link", f"{url}/login?token={tokens_of(where).sign(person, 'login', LINK_LIFETIME)}"
    else:
        kind, text = "token", tokens_of(where).sign(person, "api", timedelta(days=days))
    if makes_secrets:
        new = f"There were no secrets in {folder.path}, so new ones were made."
        print(f"codraft: {new} Only a Codraft that is started on that folder will take this {kind}.", file=sys.stderr)
    if name != name.strip():
        print(f"codraft: Names are exact. This {kind} is for {name!r}, and not for {name.strip()!r}.", file=sys.stderr)
    if json:
        of_site = {"site": site} if site else {}
        print_json({"user": person.name, **of_site, "operator": person.operator, kind: text})
    else:
        print(text)
