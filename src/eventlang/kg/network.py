"""The networkx graph of a stream of documents, between types or between names."""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import networkx

from eventlang.corpus.document import Document
from eventlang.diagnostics import EventlangError, InputError
from eventlang.graph import Event, Node
from eventlang.kg.claims import Claim, claims_of
from eventlang.kg.settings import ASSERTED, LEVELS, MAX_SOURCES, STATUSES, Level
from eventlang.kg.statements import Edge, Statement, plain, statements_of
from eventlang.nodes import walk


class _Mention(NamedTuple):
    text: str
    type: str
    kind: str


@dataclass(slots=True)
class _Evidence:
    count: int = 0
    negated: int = 0
    speculated: int = 0
    confidence: float | None = None
    documents: array[int] = field(default_factory=lambda: array("I"))
    """Four bytes each, since a common edge is in most documents."""

    def add(self, claim: Claim, document: int) -> None:
        self.count += 1
        self.negated += claim.negated
        self.speculated += claim.speculated
        if claim.confidence is not None:
            self.confidence = max(claim.confidence, self.confidence or 0.0)
        if not self.documents or self.documents[-1] != document:
            self.documents.append(document)


def build_graph(
    documents: Iterable[Document],
    level: Level = "names",
    *,
    statuses: Collection[str] = (ASSERTED,),
    threshold: float = 0.0,
    min_count: int = 1,
    min_documents: int = 1,
    ignore_case: bool = False,
    max_sources: int = MAX_SOURCES,
    on_error: Callable[[InputError], object] | None = None,
) -> networkx.MultiDiGraph[str]:
    """The graph that the documents' events state. It reads them one at a time.

    `statuses` and `ignore_case` are for the level of names. `graph.graph` counts what was read and
    what was left out. A document with an event of too many links raises InputError, unless
    `on_error` takes it.
    """
    _check_choices(level, statuses)
    tally: Counter[str] = Counter()
    numbers: dict[str, int] = {}
    edges: defaultdict[Edge, _Evidence] = defaultdict(_Evidence)
    mentions: defaultdict[str, Counter[_Mention]] = defaultdict(Counter)
    for document in documents:
        if not isinstance(document, Document):
            raise TypeError("build_graph takes Documents, such as those of read_documents(path)")
        claims = claims_of(document)
        try:
            stated = statements_of(document, claims, level, ignore_case)
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
            continue
        number = numbers.setdefault(document.metadata.get("article") or document.id, len(numbers))
        tally.update(documents=1, events=len(claims), events_without_link=_unlinked(stated))
        for event, claim in claims.items():
            for edge, source, target in _kept(stated[event], claim, statuses, threshold, tally):
                edges[edge].add(claim, number)
                mentions[edge.source][_mention(source, level)] += 1
                mentions[edge.target][_mention(target, level)] += 1

    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    ids = [plain(id) for id in numbers]
    shown = {key: _commonest(counts) for key, counts in mentions.items()}
    for key, (edge, evidence) in enumerate(sorted(edges.items(), key=_commonest_first)):
        sources = sorted({ids[number] for number in evidence.documents})
        if evidence.count < min_count or len(sources) < min_documents:
            tally["rare_edges"] += 1
            continue
        tally["edges_with_more_sources"] += len(sources) > max_sources
        for end in (edge.source, edge.target):
            name, type_, kind = shown[end]
            graph.add_node(name, type=type_, kind=kind, count=mentions[end].total())
        graph.add_edge(
            shown[edge.source].text,
            shown[edge.target].text,
            # GraphML takes the keys as ids, which must differ across the whole graph.
            key,
            **_attributes(edge, evidence, level),
            documents=len(sources),
            sources=tuple(sources[:max_sources]),
        )
    graph.graph.update(sorted((+tally).items()), level=level)
    return graph


def _check_choices(level: str, statuses: Collection[str]) -> None:
    if level not in LEVELS:
        raise EventlangError(f"the level is {' or '.join(LEVELS)}, not {level!r}")
    if not statuses or not set(statuses) <= set(STATUSES):
        raise EventlangError(f"statuses is a list out of {', '.join(STATUSES)}, not {statuses!r}")


def _unlinked(stated: dict[Event, list[Statement]]) -> int:
    """How many events neither state an edge nor lie inside one that does."""
    linked = walk(event for event, statements in stated.items() if statements)
    return len(stated) - sum(isinstance(node, Event) for node in linked)


def _kept(
    statements: list[Statement],
    claim: Claim,
    statuses: Collection[str],
    threshold: float,
    tally: Counter[str],
) -> Iterator[Statement]:
    if threshold and claim.confidence is None:
        tally["events_without_confidence"] += 1
    elif claim.confidence is not None and claim.confidence < threshold:
        tally["events_below_threshold"] += 1
        return
    for statement in statements:
        if (status := statement.edge.status) and status not in statuses:
            tally[f"{status}_links"] += 1
        else:
            yield statement


def _mention(node: Node, level: Level) -> _Mention:
    text = plain(node.type if level == "types" else node.text)
    return _Mention(text, plain(node.type), "event" if isinstance(node, Event) else "entity")


def _commonest(mentions: Counter[_Mention]) -> _Mention:
    return min(mentions, key=lambda mention: (-mentions[mention], mention))


def _commonest_first(item: tuple[Edge, _Evidence]) -> tuple[int, Edge]:
    return -item[1].count, item[0]


def _attributes(edge: Edge, evidence: _Evidence, level: Level) -> dict[str, Any]:
    attributes: dict[str, Any] = {"relation": edge.relation, "count": evidence.count}
    if level == "types":
        attributes.update(negated=evidence.negated, speculated=evidence.speculated)
    else:
        attributes.update(status=edge.status, effect=edge.effect, mutual=edge.mutual)
    if evidence.confidence is not None:
        attributes["confidence"] = float(evidence.confidence)
    return attributes
