"""From the prefixes that `generate` asks about to the constraint's states."""

from collections.abc import Sequence

from eventlang.constraint.prompted import Prompts
from eventlang.constraint.state import Finished, State

Entry = tuple[State, Sequence[int]]


class Row:
    """One text's states by prefix, since the callback is not told which beam is asking."""

    def __init__(self, state: State, eos: int, bos: int | None) -> None:
        self._over: Entry = (Finished(eos), [eos])
        self._first = self._entry(state)
        self._bos = bos
        self._after_bos: Entry = self._over
        if bos is not None and bos != eos and state.left > 1:
            # Most BART checkpoints force BOS after the start token, and some do not.
            self._first = (state, [bos, *state.allowed()])
            self._after_bos = self._entry(state.with_budget(state.left - 1))
        self._length = 0
        self._older: dict[tuple[int, ...], Entry] = {}
        self._newer: dict[tuple[int, ...], Entry] = {}

    def _entry(self, state: State) -> Entry:
        return state, state.allowed()

    def allowed(self, prefix: tuple[int, ...]) -> Sequence[int]:
        """What may follow a start token and the output so far."""
        if len(prefix) != self._length:
            self._length, self._older, self._newer = len(prefix), self._newer, {}
        entry = self._newer.get(prefix)
        if entry is None:
            entry = self._older.get(prefix[:-1])
            known = len(prefix) - 1
            if entry is None or not known:
                entry, known = self._first, 1
            for token in prefix[known:]:
                entry = self._step(entry, token)
            self._newer[prefix] = entry
        return entry[1]

    def _step(self, entry: Entry, token: int) -> Entry:
        state, allowed = entry
        # Finished rows go on with padding, and beam search keeps forbidden beams at minus infinity.
        if token not in allowed:
            return self._over
        if entry is self._first and token == self._bos:
            return self._after_bos
        return self._entry(state.advance(token))


class PromptedRow(Row):
    """A decoder-only model's row. The first prefix is the prompt, padding and all."""

    def __init__(self, state: State, eos: int, prompts: Prompts, text: str) -> None:
        self._eos = eos
        self._prompts = prompts
        self._text = text
        self._budget = state.left
        self._prompt: tuple[int, ...] | None = None
        self._longest = 0
        super().__init__(state, eos, bos=None)

    def _entry(self, state: State) -> Entry:
        allowed = state.allowed()
        if self._eos in allowed:
            allowed = [*allowed, *self._prompts.other_ends]
            # A line break ends a line that has begun, and EOS has to fit after it.
            if 1 < state.left < self._budget:
                allowed += self._prompts.line_ends
        return state, allowed

    def _step(self, entry: Entry, token: int) -> Entry:
        return self._over if token in self._prompts.ends else super()._step(entry, token)

    def allowed(self, prefix: tuple[int, ...]) -> Sequence[int]:
        prompt = self._prompt
        if prompt is not None and prefix[: len(prompt)] == prompt:
            allowed = super().allowed((self._eos, *prefix[len(prompt) :]))
            # A leap to what is no output is the next `generate`, with more added to the prompt.
            if allowed is not self._over[1] or len(prefix) <= self._longest + 1:
                self._longest = max(self._longest, len(prefix))
                return allowed
        self._prompt, self._longest = prefix, len(prefix)
        self._prompts.remember(self._text, prefix)
        return self._first[1]
