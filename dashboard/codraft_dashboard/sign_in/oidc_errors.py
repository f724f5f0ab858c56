"""Why a sign-in by OpenID Connect failed, in words for the person. None repeats an error's free text."""

import re

_ERROR_CODE = re.compile(r"[a-z_]{1,40}")


class SignInFailed(Exception):
    """`status` is that of the page which says so."""

    def __init__(self, cause: str, status: int = 502) -> None:
        super().__init__(cause)
        self.status = status


def error_code(given: object) -> str:
    """An OAuth error's code, if it looks like one."""
    return given if isinstance(given, str) and _ERROR_CODE.fullmatch(given) else "unknown"
