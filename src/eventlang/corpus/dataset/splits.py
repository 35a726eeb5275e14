"""A seeded, stratified 90/5/5 split of groups that must stay whole."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from hashlib import blake2b

SIDES = ("train", "validation", "test")
SMALL_SHARE = 0.05
_WEIGHT_OF_SIZE = 10

Stratum = tuple[str, ...]
"""A dataset's name alone counts all its rows; with a variable and a value, some of them."""


def shuffled[T](items: Iterable[T], seed: int, name: Callable[[T], str]) -> list[T]:
    """An order that depends on the seed and the items' names, and on nothing else."""

    def position(item: T) -> bytes:
        return blake2b(f"{seed} {name(item)}".encode(errors="replace"), digest_size=12).digest()

    return sorted(items, key=position)


def assign_sides(groups: Mapping[str, Counter[Stratum]], seed: int) -> dict[str, str]:
    """Each group's side.

    In seeded order, a group leaves train for the small side that it brings closest to its share
    of every stratum, by the chi-squared distance, and stays if it would bring neither closer.
    """
    totals: Counter[Stratum] = Counter()
    for strata in groups.values():
        totals.update(strata)
    weight = {s: (_WEIGHT_OF_SIZE if len(s) == 1 else 1) / total for s, total in totals.items()}
    lacking = {side: {s: SMALL_SHARE * n for s, n in totals.items()} for side in SIDES[1:]}
    order = shuffled(groups, seed, str)
    sides = dict.fromkeys(order, "train")
    for group in order:
        sizes = sorted(groups[group].items())
        gain, side = max(
            (sum([weight[s] * n * (2 * lack[s] - n) for s, n in sizes]), side)
            for side, lack in lacking.items()
        )
        if gain > 0:
            sides[group] = side
            for stratum, count in sizes:
                lacking[side][stratum] -= count
    for side in SIDES[1:]:
        # In a small corpus every group is over 5%, but an empty side is of no use.
        spare = [group for group in order if sides[group] == "train"]
        if side not in sides.values() and len(spare) > 1:
            sides[min(spare, key=lambda group: groups[group].total())] = side
    return sides
