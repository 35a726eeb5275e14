"""Orders the nodes of a directed graph and finds its cycles, without recursion."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from eventlang.hints import quote

_LISTED = 100


class Cycle[N: Hashable, E](NamedTuple):
    nodes: list[N]
    """Its nodes, each taking the next as an argument; only the first where there are many."""
    length: int
    edge: E
    """The edge that leads back to the first node."""


def arguments_first[N: Hashable, E](
    nodes: Iterable[N], arguments: Callable[[N], Iterable[tuple[E, N]]]
) -> tuple[list[N], list[Cycle[N, E]]]:
    """An order that holds once each cycle's closing edge is gone, and those cycles."""
    done: dict[N, None] = {}
    cycles: list[Cycle[N, E]] = []
    for start in nodes:
        if start in done:
            continue
        path, depths, remaining = [start], {start: 0}, [iter(arguments(start))]
        while path:
            for edge, node in remaining[-1]:
                if node in depths:
                    depth = depths[node]
                    listed = _LISTED if len(cycles) < _LISTED else 1
                    cycles.append(Cycle(path[depth : depth + listed], len(path) - depth, edge))
                elif node not in done:
                    depths[node] = len(path)
                    path.append(node)
                    remaining.append(iter(arguments(node)))
                    break
            else:
                remaining.pop()
                del depths[path[-1]]
                done[path.pop()] = None
    return list(done), cycles


def cycle_message(texts: list[str], length: int) -> str:
    steps = [*map(quote, texts), *(["..."] if length > len(texts) else []), quote(texts[0])]
    return f"events form a cycle: {' -> '.join(steps)}"
