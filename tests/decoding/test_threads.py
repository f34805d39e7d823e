"""Handing items to threads in bundles."""

import pytest

from jointdec.decoding.threads import map_in_bundles


def doubled(items, threads):
    return map_in_bundles(lambda item, _: 2 * item, items, threads, lambda item: item % 300)


@pytest.mark.parametrize("count", [0, 1, 97, 5000])
def test_every_item_is_answered_in_order(count):
    assert list(doubled(range(count), 3)) == list(range(0, 2 * count, 2))


def test_what_was_read_before_a_fault_is_answered():
    def items():
        yield from range(40)
        raise OSError("the disk is gone")

    found = []
    with pytest.raises(OSError, match="gone"):
        for result in doubled(items(), 1):
            found.append(result)
    assert found == list(range(0, 80, 2))
