"""Choose the longest delay of the filters."""

from collections.abc import Callable
from typing import TypeVar

Found = TypeVar("Found")


def settle_order(
    order: int, search: Callable[[int], Found], needed: Callable[[Found], int], most: int = 100
) -> Found:
    """Search at an order, and then at the one that the result needs, until an order recurs.

    Returns the result at that order, which is what giving the order would find.
    """
    tried: dict[int, Found] = {}
    while order not in tried:
        tried[order] = search(order)
        if len(tried) < most:
            order = needed(tried[order])
    return tried[order]
