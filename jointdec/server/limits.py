"""What one request may ask for, and how much may wait. docs/server.md states these for users."""

from jointdec.base.errors import LimitError

BODY_BYTES = 1 << 20  # also of a query string
BODY_SECONDS = 20
TEXTS = 1_000
CHARACTERS = 100_000  # of all a request's texts together
EXPLAINED_CHARACTERS = 5_000
ALTERNATIVES = 20

REQUESTS_IN_HAND = 128
CHARACTERS_IN_HAND = 400_000


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise LimitError(f"the request is over the limit of {limit:,} {unit}", "split it")
