"""The one exception for failures that a user can mend."""


class CurateError(Exception):
    """A failure with its cause and what to do about it. The command line prints it without a traceback."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".strip()
