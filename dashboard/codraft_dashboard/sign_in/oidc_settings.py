"""What an operator says of an OpenID Connect provider, and so what its users are called and who is an operator.

A name is made of the issuer and the subject, the only pair that a provider promises never to give to another person.
An address can change hands, so it is never part of one.
"""

import ipaddress
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Final
from urllib.parse import urlsplit

from codraft_contracts.addresses import in_small_letters
from codraft_contracts.canonical import sha256
from codraft_contracts.values import Address

GROUP: Final = "group:"
ADDRESS: Final = "address:"

_RESERVED_NAME: Final = re.compile(r"oidc:[0-9a-f]{8}:")
# Any other subject is hashed, and marked with a `~`, which this lacks.
_PLAIN_SUBJECT: Final = re.compile(r"[A-Za-z0-9._@|:+=-]{1,200}")
# No longer than a user's name may be, since it is revoked as one.
_EMAIL: Final = re.compile(r"(?=.*@)\S{3,240}")


def is_oidc_name(name: str) -> bool:
    """On the default site only a sign-in by OpenID Connect can have such a name, whether or not that is set up."""
    return _RESERVED_NAME.match(name) is not None


@dataclass(frozen=True)
class OidcSettings:
    """`operators` holds rules such as `group:admins` and `address:ada@example.com`. A public client has no secret."""

    issuer: str
    client_id: str
    client_secret: str | None = field(default=None, repr=False)
    operators: frozenset[str] = frozenset()

    @cached_property
    def name_prefix(self) -> str:
        return f"oidc:{sha256(self.issuer.rstrip('/').encode())[:8]}:"

    @property
    def host(self) -> str:
        return urlsplit(self.issuer).netloc

    def names_any(self, kind: str) -> bool:
        return any(rule.startswith(kind) for rule in self.operators)

    def name_of(self, subject: str) -> str:
        if _PLAIN_SUBJECT.fullmatch(subject):
            return self.name_prefix + subject
        return f"{self.name_prefix}~{sha256(subject.encode(errors='surrogatepass'))}"

    def rules_met_by(self, claims: Mapping[str, Any]) -> list[str]:
        groups = claims.get("groups")
        met = {GROUP + group for group in (groups if isinstance(groups, list) else [groups]) if isinstance(group, str)}
        if (address := address_in(claims)) and address.verified:
            met.add(ADDRESS + in_small_letters(address.email))
        return sorted(met & self.operators)


def operator_rules(entries: Iterable[str]) -> frozenset[str]:
    """An entry with an `@` is an address, and any other a group. `group:` marks a group whose name has an `@`."""
    return frozenset(_rule(entry.strip()) for entry in entries if entry.strip())


def address_in(claims: Mapping[str, Any]) -> Address | None:
    email, verified = claims.get("email"), claims.get("email_verified")
    if not (isinstance(email, str) and email.isprintable() and _EMAIL.fullmatch(email)):
        return None
    # Some providers send the word in place of the boolean.
    return Address(email, verified is True or verified == "true")


def is_safe_url(url: str) -> bool:
    """Codes, tokens and keys travel by HTTPS, unless they stay on this machine."""
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0 or parts.scheme not in ("http", "https"):
            return False
        return parts.scheme == "https" or parts.hostname == "localhost" or _is_loopback(parts.hostname)
    except ValueError:
        return False


def _is_loopback(host: str) -> bool:
    return ipaddress.ip_address(host).is_loopback


def _rule(entry: str) -> str:
    if entry.startswith(GROUP):
        return entry
    return ADDRESS + in_small_letters(entry) if "@" in entry else GROUP + entry
