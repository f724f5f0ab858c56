"""The hosted providers that an operator has asked for. One that is not listed is never imported, probed or run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from codraft.options import listed, option
from codraft.problem import Problem
from codraft_broker.drivers.interface import Provider


@dataclass(frozen=True)
class ProviderOptions:
    providers: Annotated[str, option("providers", "The hosted providers that may be probed or run.")] = "offline"


def _offline(_: ProviderOptions) -> Provider:
    from codraft_broker.drivers.offline.driver import Offline

    return Offline()


MAKERS: dict[str, Callable[[ProviderOptions], Provider]] = {"offline": _offline}


def make_providers(options: ProviderOptions) -> list[Provider]:
    names = [name for name in listed(options.providers) if name != "none"]
    if unknown := [name for name in names if name not in MAKERS]:
        raise Problem(f"There is no provider {unknown[0]!r}. Choose from: {', '.join(MAKERS)}, or none.")
    return [MAKERS[name](options) for name in names]
