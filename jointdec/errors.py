"""What jointdec raises and warns of."""


class Error(Exception):
    """A fault in the input, the options or a file. The message names the cause."""


class JointdecWarning(UserWarning):
    """Something that is probably a mistake, but does not stop the work."""


def placed(error: Error, where: str) -> Error:
    """The error, opening with where in the input it lies."""
    return Error(f"{where}: {error}") if where else error
