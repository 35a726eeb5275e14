"""The links between named things that events state, followed down through nested events."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations, product
from math import prod
from typing import NamedTuple

from eventlang.graph import Event, Node
from eventlang.kg.claims import Claim
from eventlang.kg.settings import ASSERTED, NEGATED, QUALIFIED, SPECULATED
from eventlang.schema import base_role

MAX_LINKS = 10_000
"""For one event. Shared events can double the number of paths at every level."""
MAX_PATHS = 100_000
MAX_PATHS_PER_EVENT = 10
"""A document may pass one of these two. A path is a link, or a way from an event down to a name."""

# The parts that roles play, by their names in lower case. Any other role is a place or a product.
_PARTS = {
    **dict.fromkeys(("cause", "agent", "hasagent"), "cause"),
    **dict.fromkeys(("theme", "patient", "haspatient"), "theme"),
    "instrument": "instrument",
    "participant": "participant",
    **dict.fromkeys(("site", "csite", "sidechain", "cue"), "detail"),
}
_MUTUAL = re.compile("bind|dissociat|associat|interact|correlat|adhesion", re.IGNORECASE)

_RAISING = "positiveregulation activation geneexpression transcription translation synthesis"
_LOWERING = "negativeregulation inactivation catabolism proteincatabolism degradation"
_SIGNS = dict.fromkeys(_RAISING.split(), 1) | dict.fromkeys(_LOWERING.split(), -1)
_EFFECTS = {1: "up", -1: "down", 0: ""}


class TooManyLinksError(ValueError):
    """An event or a document would give more links than it may."""


class Link(NamedTuple):
    source: Node
    target: Node
    relation: str
    """Every step between the two, as in "not Positive_regulation of Gene_expression"."""
    status: str
    effect: str
    mutual: bool


class _Step(NamedTuple):
    type: str
    negated: bool
    speculated: bool

    def __str__(self) -> str:
        return "possibly " * self.speculated + "not " * self.negated + self.type


class _End(NamedTuple):
    """What an argument comes down to, and the events on the way there, outermost first."""

    node: Node
    steps: tuple[_Step, ...] = ()


class Linker:
    """Finds the links of one document's events."""

    def __init__(self, claims: Mapping[Event, Claim]) -> None:
        self._claims = claims
        self._ends: dict[Event, list[_End]] = {}
        self._paths = 0
        self._most_paths = max(MAX_PATHS, MAX_PATHS_PER_EVENT * len(claims))

    def links(self, event: Event) -> list[Link]:
        """Ask for nested events first, as `claims_of` lists them. Raises TooManyLinksError."""
        parts: defaultdict[str, list[_End]] = defaultdict(list)
        places: list[tuple[str, list[_End]]] = []
        for role, node in event.arguments:
            ends = self._ends[node] if isinstance(node, Event) else [_End(node)]
            if part := _PARTS.get(base_role(role).lower()):
                parts[part] += ends
                _check(len(parts[part]))
            else:
                places.append((base_role(role), ends))
        themes, participants = parts["theme"], parts["participant"]
        step = self._step(event)

        # In "treatment of cells with X raised Y" it is X that acts, and not the cells.
        inner = parts["instrument"] or participants or themes
        self._ends[event] = [
            _End(end.node, (step, *end.steps)) for end in dict.fromkeys(inner)
        ] or [_End(event, (step,) if step.negated or step.speculated else ())]

        agents = parts["cause"] + parts["instrument"] + (participants if themes else [])
        targets = themes or participants or ([_End(event)] if parts["cause"] else [])
        partners = (themes if _MUTUAL.search(event.type) else []) if themes else participants
        placed = themes or [_End(event)]
        count = (
            len(agents) * len(targets)
            + len(partners) * (len(partners) - 1) // 2
            + len(placed) * sum(len(ends) for _, ends in places)
        )
        _check(count)
        self._paths += count + len(self._ends[event])
        if self._paths > self._most_paths:
            raise TooManyLinksError(
                f"this document's events give more than {self._most_paths:,} paths to names"
            )
        return [
            *(self._link(event, *pair) for pair in product(agents, targets)),
            *(self._link(event, *pair, mutual=True) for pair in combinations(partners, 2)),
            *(
                self._link(event, *pair, role=role)
                for role, ends in places
                for pair in product(placed, ends)
            ),
        ]

    def _step(self, event: Event) -> _Step:
        claim = self._claims[event]
        return _Step(event.type, claim.negated, claim.speculated)

    def _link(
        self, event: Event, source: _End, target: _End, role: str = "", mutual: bool = False
    ) -> Link:
        step, inner = self._step(event), source.steps + target.steps
        if step.speculated or any(each.speculated for each in inner):
            status = SPECULATED
        elif step.negated:
            status = NEGATED
        elif self._claims[event].enclosed or any(each.negated for each in inner):
            status = QUALIFIED
        else:
            status = ASSERTED
        relation = _chain([f"{step} {role}" if role else step, *target.steps])
        if source.steps:
            relation += f" by {_chain(source.steps)}"
        is_signed = status == ASSERTED and not (role or mutual) and target.node is not event
        sign = prod(_sign(each.type) for each in (step, *inner)) if is_signed else 0
        # "Binding of A to the phosphorylated B" does not read the same from B's side.
        return Link(
            source.node, target.node, relation, status, _EFFECTS[sign], mutual and not inner
        )


def _chain(steps: Iterable[object]) -> str:
    return " of ".join(map(str, steps))


def _sign(type_: str) -> int:
    return _SIGNS.get(type_.lower().replace("_", "").replace(" ", ""), 0)


def _check(count: int) -> None:
    if count > MAX_LINKS:
        raise TooManyLinksError(f"this event gives more than {MAX_LINKS:,} links")
