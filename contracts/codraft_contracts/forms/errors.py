"""A definition that cannot be used is an operator's to mend, so it is an exception that says where and why."""


class FormError(Exception):
    """`place` is a JSON pointer, or a line and column."""

    def __init__(self, cause: str, place: str = "", file: str = "") -> None:
        self.cause, self.place, self.file = cause, place, file
        super().__init__(": ".join(part for part in (file, place and f"at {place}", cause) if part))

    def in_file(self, file: object) -> "FormError":
        return FormError(self.cause, self.place, self.file or str(file))
