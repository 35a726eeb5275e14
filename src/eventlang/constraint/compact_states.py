"""The compact notation's states: between roots, in a span, and in an event's body.

output   = event* EOS
event    = span TYPE MODIFIER* (ROLE argument)* CLOSE
argument = span TYPE | event
span     = source-token+ TRIM-START* TRIM-END* NEXT*
"""

from collections.abc import Sequence
from typing import NamedTuple

from eventlang.constraint.compact_sentence import Given, Sentence, Slot
from eventlang.constraint.machine import NEVER, Frame
from eventlang.constraint.state import State
from eventlang.limits import MAX_DEPTH

MAX_SELF_NESTING = 2
"""How often one trigger with one type may lie on a path. Real corpora reach two."""


class Draft(NamedTuple):
    """A node as it was written. An entity has None for its arguments."""

    start: int
    end: int
    type: str
    modifiers: tuple[tuple[str, str], ...]
    arguments: tuple[tuple[str, Draft], ...] | None


class Between(State):
    """Before a root event, or the end."""

    __slots__ = ("closed", "floor", "previous", "roots", "sentence")

    def __init__(
        self, sentence: Sentence, left: int, roots: tuple[Draft, ...] = (), floor: int = 0
    ) -> None:
        self.sentence = sentence
        self.left = left
        self.roots = roots
        self.floor = floor  # No root starts before this character; each repeat raises it.
        self.previous = roots[-1].start if roots else 0

    def _slot(self) -> Slot:
        return self.sentence.slot(self.sentence.language.root_types, MAX_DEPTH, root=True)

    def options(self) -> Sequence[int]:
        sentence = self.sentence
        if not self._slot().free_tokens:
            return [sentence.language.eos]
        tokens = sentence.first_tokens
        if self.floor:
            heads, starts = sentence.runs.heads, sentence.runs.starts
            tokens = [token for token in tokens if heads[starts[token][-1]][0] >= self.floor]
        return [sentence.language.eos, *tokens]

    def advance(self, token: int) -> State:
        sentence = self.sentence
        if token == sentence.language.eos:
            return sentence.language.finished
        places = sentence.runs.starts[token]
        if self.floor:
            places = [place for place in places if sentence.runs.heads[place][0] >= self.floor]
        hole = Hole(sentence, self, "", self._slot(), 1, self.left)
        return Span(hole, self.left - 1, places, (), 1)

    def cost(self) -> int:
        return 1

    def ceiling(self) -> int:
        return 1 + self.sentence.margin

    def take(self, role: str, node: Draft, left: int) -> State:
        if node in self.roots:
            # A repeat adds nothing, and moves every later root to the right of it.
            after = Between(self.sentence, left, self.roots, node.start + 1)
            after.previous = node.start
            return after
        return Between(self.sentence, left, (*self.roots, node), self.floor)


class Hole(NamedTuple):
    """The place that a node will fill."""

    sentence: Sentence
    owner: Between | Body
    role: str
    slot: Slot
    owed: int
    """The fewest tokens that must follow the node."""
    opened_at: int
    """How many tokens were left before the node's first."""


class Span(State):
    """In a mention. `places` and `targets` are the free runs and given entities that still fit."""

    __slots__ = ("hole", "length", "marks", "places", "targets")

    def __init__(
        self,
        hole: Hole,
        left: int,
        places: Sequence[int],
        targets: Sequence[Given],
        length: int,
        marks: tuple[int, int, int] = (0, 0, 0),
    ) -> None:
        self.hole = hole
        self.left = left
        self.places = places
        self.targets = targets
        self.length = length
        self.marks = marks  # Trims at the start, trims at the end, occurrences skipped.

    def _free(self, trim_start: int, trim_end: int) -> list[tuple[int, int]]:
        characters, length = self.hole.sentence.runs.characters, self.length
        return [
            at for first in self.places if (at := characters(first, length, trim_start, trim_end))
        ]

    def _given(self) -> dict[str, list[tuple[int, int]]]:
        """The given entities that are spelled out in full, by type."""
        shape = (self.length, *self.marks[:2])
        found: dict[str, list[tuple[int, int]]] = {}
        for given in self.targets:
            if given.run[1:] == shape:
                found.setdefault(given.type, []).append((given.start, given.end))
        return found

    def occurrences(self, token: int) -> list[tuple[int, int]]:
        """What the span may mean with this type token, the default first."""
        sentence, owner = self.hole[:2]
        type = sentence.ids.entity_of.get(token)
        if type in self.hole.slot.given_types:
            found = self._given().get(type or "", [])
        else:
            found = self._free(self.marks[0], self.marks[1])
        if len(found) > 1:
            inside = sentence.runs.inside_word
            if isinstance(owner, Between):
                found.sort(key=lambda at: (inside(*at), at[0] < owner.previous, at))
            else:
                start, end = owner.head[:2]
                found.sort(key=lambda at: (inside(*at), max(at[0] - end, start - at[1], 0), at))
        return found

    def options(self) -> Sequence[int]:
        sentence, _, _, slot, _, _ = self.hole
        runs, ids, length = sentence.runs, sentence.ids, self.length
        if not length:
            if slot.free_tokens:
                return sentence.first_tokens
            return list({runs.ids[given.run.first] for given in self.targets})
        trim_start, trim_end, skipped = self.marks
        tokens = set()
        if not (trim_start or trim_end or skipped):
            for first in self.places:
                if first + length < runs.limit:
                    tokens.add(runs.ids[first + length])
        types: list[int] = []
        if count := len(self._free(trim_start, trim_end)):
            types = self._free_types(count)
            if count > skipped + 1:
                tokens.add(ids.next)
            if not skipped:
                if self._free(trim_start, trim_end + 1):
                    tokens.add(ids.trim_end)
                if not trim_end and self._free(trim_start + 1, 0):
                    tokens.add(ids.trim_start)
        if self.targets:
            self._add_given(tokens)
        return [*tokens, *types]

    def _free_types(self, count: int) -> list[int]:
        return self.hole.slot.free_tokens if count > self.marks[2] else []

    def _add_given(self, tokens: set[int]) -> None:
        sentence = self.hole.sentence
        ids = sentence.ids
        for (first, length, trim_start, trim_end), _, _, _ in self.targets:
            if length > self.length:
                tokens.add(sentence.runs.ids[first + self.length])
            elif trim_start > self.marks[0]:
                tokens.add(ids.trim_start)
            elif trim_end > self.marks[1]:
                tokens.add(ids.trim_end)
        for type, found in self._given().items():
            if len(found) > self.marks[2]:
                tokens.add(ids.entities[type])
            if len(found) > self.marks[2] + 1:
                tokens.add(ids.next)

    def allowed(self) -> Sequence[int]:
        tokens = State.allowed(self)
        owner = self.hole.owner
        if isinstance(owner, Between) or owner.room > MAX_DEPTH - MAX_SELF_NESTING:
            return tokens
        # Loops give way where nothing else fits, so that the state is never a dead end.
        loops = owner.loops(self)
        return [token for token in tokens if token not in loops] or tokens if loops else tokens

    def advance(self, token: int) -> State:
        hole, left, length = self.hole, self.left - 1, self.length
        sentence = hole.sentence
        ids, runs = sentence.ids, sentence.runs
        if token in ids.entity_of:
            start, end = self.occurrences(token)[self.marks[2]]
            entity = Draft(start, end, ids.entity_of[token], (), None)
            return hole.owner.take(hole.role, entity, left)
        if token in ids.event_of:
            start, end = self.occurrences(token)[self.marks[2]]
            frame = sentence.language.machine.openings[ids.event_of[token]]
            room = MAX_DEPTH if isinstance(hole.owner, Between) else hole.owner.room
            return Body(hole, left, (start, end, frame.type), frame, room - 1, (), (), False)
        if token in (ids.trim_start, ids.trim_end, ids.next):
            return self._mark(token)
        places: Sequence[int]
        if length:
            source, stop = runs.ids, runs.limit - length
            places = [at for at in self.places if at < stop and source[at + length] == token]
        else:
            places = runs.starts[token] if hole.slot.free_tokens else ()
        targets = self.targets and [
            given
            for given in self.targets
            if given.run.length > length and runs.ids[given.run.first + length] == token
        ]
        return Span(hole, left, places, targets, length + 1)

    def _mark(self, token: int) -> State:
        ids = self.hole.sentence.ids
        trim_start, trim_end, skipped = self.marks
        whole = [given for given in self.targets if given.run.length == self.length]
        if token == ids.trim_start:
            trim_start += 1
            targets = [given for given in whole if given.run.trim_start >= trim_start]
        elif token == ids.trim_end:
            trim_end += 1
            whole = [given for given in whole if given.run.trim_start == trim_start]
            targets = [given for given in whole if given.run.trim_end >= trim_end]
        else:
            skipped += 1
            targets = [given for given in whole if given.run[2:] == (trim_start, trim_end)]
        marks = (trim_start, trim_end, skipped)
        return Span(self.hole, self.left - 1, self.places, targets, self.length, marks)

    def cost(self) -> int:
        runs, slot = self.hole.sentence.runs, self.hole.slot
        trim_start, trim_end, skipped = self.marks
        if not self.length:
            best = runs.shortest + slot.free_price
        elif any(self.marks):
            best = slot.free_price if len(self._free(trim_start, trim_end)) > skipped else NEVER
        else:
            gaps = (runs.to_end[first + self.length] for first in self.places)
            best = min(gaps, default=NEVER) + slot.free_price
        if skipped:
            if any(len(found) > skipped for found in self._given().values()):
                best = 1
        else:
            spent = self.length + trim_start + trim_end
            best = min([best, *(sum(given.run[1:]) - spent + 1 for given in self.targets)])
        return best + self.hole.owed

    def ceiling(self) -> int:
        return self.hole.owed + self.hole.sentence.margin


class Body(State):
    """After an event's type or one of its modifiers or arguments."""

    __slots__ = ("arguments", "frame", "head", "hole", "modifiers", "repeated", "room")

    def __init__(
        self,
        hole: Hole,
        left: int,
        head: tuple[int, int, str],
        frame: Frame,
        room: int,
        modifiers: tuple[tuple[str, str], ...],
        arguments: tuple[tuple[str, Draft], ...],
        repeated: bool,
    ) -> None:
        self.hole = hole
        self.left = left
        self.head = head
        self.frame = frame
        self.room = room
        self.modifiers = modifiers
        self.arguments = arguments
        self.repeated = repeated

    def options(self) -> Sequence[int]:
        modifiers = None if self.arguments else self.modifiers
        return self.hole.sentence.body_tokens(self.frame, self.room, modifiers)

    def allowed(self) -> Sequence[int]:
        tokens = State.allowed(self)
        if not self.repeated:
            return tokens
        # The earliest close, but a Theme that comes again for a second Site still gets it.
        ids, last = self.hole.sentence.ids, self.arguments[-1][0]
        paired = [name for name, role in self.frame.roles.items() if role.pairs_with == last]
        closing = {ids.close, *(ids.roles.get(role) for role in (*self.frame.needed, *paired))}
        return [token for token in tokens if token in closing]

    def advance(self, token: int) -> State:
        hole, left, frame = self.hole, self.left - 1, self.frame
        sentence = hole.sentence
        if token == sentence.ids.close:
            return hole.owner.take(hole.role, self.draft(), left)
        role = sentence.ids.role_of.get(token)
        if role is None:
            modifiers = tuple(sorted((*self.modifiers, sentence.ids.modifier_of[token])))
            return Body(hole, left, self.head, frame, self.room, modifiers, (), False)
        slot = sentence.slot(frame.roles[role].types, self.room)
        owed = hole.owed + 1 + sentence.prices.rest(self._after(role), self.room)
        inner = Hole(sentence, self, role, slot, owed, left)
        return Span(inner, left, (), sentence.targets(slot) if slot.given_types else (), 0)

    def _after(self, role: str) -> Frame:
        frame = self.frame.add(role)
        assert frame is not None
        return frame

    def draft(self) -> Draft:
        return Draft(*self.head, self.modifiers, self.arguments)

    def take(self, role: str, node: Draft, left: int) -> State:
        argument = (role, node)
        repeated = self.repeated or self._repeats(argument)
        arguments = (*self.arguments, argument)
        frame = self._after(role)
        return Body(
            self.hole, left, self.head, frame, self.room, self.modifiers, arguments, repeated
        )

    def _repeats(self, argument: tuple[str, Draft]) -> bool:
        if argument not in self.arguments:
            return False
        partner = self.frame.roles[argument[0]].pairs_with
        # Two Themes may share a Site, so a paired role repeats only under the same partner.
        for earlier in reversed(self.arguments):
            if earlier == argument:
                return True
            if earlier[0] == partner:
                break
        return False

    def loops(self, span: Span) -> list[int]:
        """The type tokens with which the span would nest once too often within itself."""
        heads = []
        owner: Between | Body = self
        while isinstance(owner, Body):
            heads.append(owner.head)
            owner = owner.hole.owner
        tokens = []
        for head in heads:
            if span.length and heads.count(head) >= MAX_SELF_NESTING:
                token = self.hole.sentence.ids.events[head[2]]
                if span.occurrences(token)[span.marks[2] :][:1] == [head[:2]]:
                    tokens.append(token)
        return tokens

    def cost(self) -> int:
        return self.hole.owed + 1 + self.hole.sentence.prices.rest(self.frame, self.room)

    def ceiling(self) -> int:
        return self.hole.owed + self.hole.sentence.margin
