"""What jointdec raises and warns of."""

from collections.abc import Iterator
from contextlib import contextmanager


class Error(Exception):
    """A fault in the input, the options or a file. The message names the cause."""


class LimitError(Error):
    """The input, or the work that it needs, is past one of the stated limits.

    Args:
        cause: Which limit was passed.
        advice: How to stay within it; empty if there is no remedy.
    """

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause, advice)
        self.cause, self.advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause}; {self.advice}" if self.advice else self.cause


class JointdecWarning(UserWarning):
    """Something that is probably a mistake, but does not stop the work."""


def placed(error: Error, where: str) -> Error:
    """The error with `where`, its place in the input, in front of its message."""
    if not where:
        return error
    if isinstance(error, LimitError):
        return LimitError(f"{where}: {error.cause}", error.advice)
    return Error(f"{where}: {error}")


@contextmanager
def placing(where: str) -> Iterator[None]:
    """Put `where` in front of the message of any Error that the block raises."""
    try:
        yield
    except Error as error:
        raise placed(error, where) from None


def file_error(verb: str, name: object, error: OSError) -> Error:
    return Error(f"cannot {verb} {name}: {error.strerror or error}")
