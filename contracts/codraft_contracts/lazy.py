"""An attribute that is worked out at its first use.

Under Python 3.11 `functools.cached_property` has one lock for all instances of a class. A thread that compiled a slow
form would hold it against the event loop.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    def __init__(self, work_out: Callable[[Any], T]) -> None:
        self._work_out = work_out
        self.__doc__ = work_out.__doc__

    def __get__(self, instance: Any, owner: type) -> T:
        value: T = instance.__dict__.setdefault(self._work_out.__name__, self._work_out(instance))
        return value
