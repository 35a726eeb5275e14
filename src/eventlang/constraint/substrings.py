"""Every span of a sentence, as a bracket string writes it and as a tokenizer sees that."""

from collections.abc import Hashable, Sequence
from unicodedata import combining

from eventlang.constraint.fields import Cursor, Endings, Exits
from eventlang.constraint.vocabulary import UNKNOWN, Cuts, Vocabulary
from eventlang.spans import escape, raw_brackets

_ESCAPED = {character: escape(f"a{character}a")[1:-1] for character in "[]|\\\n\r\t"}


class Substrings:
    """A graph whose paths are the spans. Node i lies before character i; later ones are within."""

    def __init__(self, vocabulary: Vocabulary, text: str) -> None:
        self.vocabulary = vocabulary
        surface = vocabulary.surface
        spelled = {char: surface(_ESCAPED.get(char, char)) for char in set(text)}
        units = [spelled[character] for character in text]
        self.starts = [at for at, unit in enumerate(units) if unit.strip(" ") and text[at].strip()]
        # White space at the end leads to no span.
        del units[self.starts[-1] + 1 if self.starts else 0 :]
        self.text = text = text[: len(units)]
        self.edges: list[list[tuple[str, int]]] = [
            [(unit, end)] for end, unit in enumerate(units, 1)
        ]
        self.edges.append([])
        self._order = list(range(len(self.edges)))  # For each node, the character that it is in.
        self.ends = {at + 1 for at in self.starts}
        longest = 1
        for at, unit in enumerate(units):
            if len(unit) > 1:
                self.edges[at].clear()
                self._link(at, at + 1, unit)
                longest = max(longest, len(unit))
        gap = 1
        for before, after in zip(self.starts, self.starts[1:], strict=False):
            if after - before > 2 or (after - before == 2 and len(units[before + 1]) > 1):
                gap = max(gap, sum(map(len, units[before + 1 : after])))
        self.farthest_end = gap + max(longest, self._add_groups())
        """No path is more characters than this from a place where it may end."""
        if not vocabulary.byte_level:
            self._add_accents()
            if "" in units or vocabulary.fuse("".join(units)) != "".join(units) or "[" in text:
                self._fuse()
        self.shortest = min((len(units[at]) for at in self.starts), default=0)
        self.firsts: dict[str, dict[int, int]] = {}
        """For each character, the places after it in the spans that it starts."""
        for at in self.starts:
            for character, target in self.edges[at]:
                self.firsts.setdefault(character, {}).setdefault(target, at)
        self.start = SpanCursor(self, "", {})

    def _link(self, start: int, end: int, surface: str) -> None:
        self._order += [start] * (len(surface) - 1)
        for character in surface[:-1]:
            self.edges[start].append((character, len(self.edges)))
            start = len(self.edges)
            self.edges.append([])
        self.edges[start].append((surface[-1:], end))

    def _add_groups(self) -> int:
        """Brackets that balance stay raw, so a path that opens one must go on to its partner."""
        opened: list[int] = []
        longest = 0
        for at in sorted(raw_brackets(self.text.replace("\\", " "))):
            if self.text[at] == "[":
                opened.append(at)
            else:
                start = opened.pop()
                group = self.vocabulary.surface(escape(self.text[start : at + 1]))
                self._link(start, at + 1, group)
                longest = max(longest, len(group))
        return longest

    def _add_accents(self) -> None:
        """T5 normalises a letter and its combining accents together."""
        text = self.text
        for start in () if text.isascii() else self.starts:
            end = start + 1
            while end < len(text) and combining(text[end]):
                end += 1
            if end > start + 1 and not combining(text[start]) and text[start] not in _ESCAPED:
                self._link(start, end, self.vocabulary.surface(text[start:end]))
                self.ends.add(end)

    def _fuse(self) -> None:
        """Let paths skip what T5 drops, and cross a run of spaces or unknowns in one step."""
        edges = self.edges
        for node in reversed(range(len(self.text))):
            if edges[node][0][0] == "":
                edges[node] = [*edges[node + 1]]
        for node in sorted(range(len(edges)), key=lambda n: (self._order[n], n), reverse=True):
            for character, target in [edge for edge in edges[node] if edge[0] in " " + UNKNOWN]:
                # Only a run's far end matters: a span that stops inside it looks no different.
                edges[node] += [
                    edge
                    for edge in edges[target]
                    if edge[0] == character
                    and {label for label, _ in edges[edge[1]]} != {character}
                    and edge not in edges[node]
                ]

    def way_out(self, node: int, whole_word: bool) -> str:
        """The surface from a node to the next end of a span, or of a word."""
        surface = ""
        while node not in self.ends or (whole_word and self.text[node : node + 1].isalnum()):
            character, node = self.edges[node][0]
            surface += character
        return surface

    def resolve(self, surface: str) -> str:
        """The source's text for a span. Where T5 sees several alike, whole words come first."""
        cursor = self.start.walk(surface)
        assert isinstance(cursor, SpanCursor)
        text = self.text

        def rank(span: tuple[int, int]) -> tuple[bool, bool, int]:
            start, end = span
            inside = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
            return (escape(text[start:end]) != surface, inside, start)

        spans = [(start, end) for end, start in cursor.places.items() if end in self.ends]
        return text[slice(*min(spans, key=rank))]


class SpanCursor(Cursor):
    """The surface that is written so far, and where in the sentence it may have got to."""

    __slots__ = ("_endings", "_graph", "_scans", "places", "written")

    def __init__(self, graph: Substrings, written: str, places: dict[int, int]) -> None:
        self.vocabulary = graph.vocabulary
        self._graph = graph
        self.written = written
        self.places = places  # From each node to the span's first character.
        self.value = written if written and not graph.ends.isdisjoint(places) else None
        self._scans: dict[str, list[int]] = {}
        self._endings: dict[tuple[str, bool], Endings] = {}

    def step(self, character: str) -> SpanCursor | None:
        return self.walk(character)

    def walk(self, surface: str) -> SpanCursor | None:
        edges, places = self._graph.edges, self.places
        rest = surface
        if surface and not self.written:
            places, rest = self._graph.firsts.get(surface[0], {}), surface[1:]
            if not places:
                return None
        for character in rest:
            after: dict[int, int] = {}
            for node, start in places.items():
                for label, target in edges[node]:
                    if label == character and target not in after:
                        after[target] = start
            if not after:
                return None
            places = after
        return SpanCursor(self._graph, self.written + surface, places)

    def scan(self, begun: str) -> tuple[Sequence[int], Exits]:
        tokens = self._scans.get(begun)
        if tokens is None:
            edges, lookup = self._graph.edges, self.vocabulary.trie.get
            found = set()
            paths = [(begun, node) for node in self.places]
            if not self.written:
                for character, places in self._graph.firsts.items():
                    piece = begun + character
                    if (token := lookup(piece)) is not None:
                        found.add(token)
                        paths += [(piece, node) for node in places]
            for piece, node in paths:  # It grows, and the longer paths are followed too.
                for character, target in edges[node]:
                    longer = piece + character
                    token = lookup(longer)
                    if token is not None:
                        found.add(token)
                        paths.append((longer, target))
            found.discard(-1)
            tokens = self._scans[begun] = list(found)
        # A space follows every span, and no token runs on across a space.
        return tokens, ()

    def _rests(self, begun: str, whole_words: bool) -> list[str]:
        graph = self._graph
        paths = [("", node) for node in self.places]
        if not self.written:
            paths = [(first, node) for first, nodes in graph.firsts.items() for node in nodes]
        rests = (
            first + graph.way_out(node, whole_word)
            for first, node in paths
            if not begun or begun + first in self.vocabulary.trie
            for whole_word in {False, whole_words}
        )
        return list(dict.fromkeys(rests))

    def endings(self, begun: str, repeated: bool = False) -> Endings:
        """The nearest ends. A span that is `repeated` in references may gain from a whole word."""
        found = self._endings.get((begun, repeated))
        if found is None:
            vocabulary = self.vocabulary
            rests = self._rests(begun, repeated)
            if self.written and min(map(vocabulary.count, rests)) > 1:
                # A farther end may take fewer tokens than the nearest.
                for piece in (vocabulary.pieces[token] for token in self.scan("")[0]):
                    after = self.walk(piece)
                    rests += [piece + rest for rest in after._rests("", repeated)] if after else []
            best: dict[Hashable, tuple[int, str]] = {}
            for rest in rests:
                value = self.written + rest
                count = vocabulary.count(begun + rest)
                key = reference_cuts(vocabulary, value) if repeated else None
                if key not in best or count < best[key][0]:
                    best[key] = (count, value)
            found = [(value, ((count, ""),)) for count, value in best.values()]
            self._endings[begun, repeated] = found
        return found


def reference_cuts(vocabulary: Vocabulary, span: str) -> Cuts:
    """All that a trigger's text adds to the price of its arguments."""
    return vocabulary.cuts(vocabulary.fuse(f" {span}"))
