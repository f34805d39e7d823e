"""What jointdec raises and warns of."""


class Error(Exception):
    """A fault in the input, the options or a file. The message names the cause."""


class JointdecWarning(UserWarning):
    """Something that is probably a mistake, but does not stop the work."""
