"""The T5/BART back end: passages in, checked graphs out."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

from eventlang.corpus.grounding import ground
from eventlang.diagnostics import EventlangError
from eventlang.engine.search import Hypothesis, Search
from eventlang.graph import Event
from eventlang.model.loading import load_pretrained
from eventlang.model.prompts import Prompter
from eventlang.schema import Schema
from eventlang.training.backend import Passage, Prediction
from eventlang.training.budgets import (
    MAX_NEW_TOKENS,
    MAX_PASSAGE_TOKENS,
    MAX_PROMPT_TOKENS,
    within_positions,
)
from eventlang.training.hardware import set_up
from eventlang.training.manifest import FILE_NAME, Lesson, Manifest


class Seq2SeqBackend:
    def __init__(
        self,
        model: Any,
        prompter: Prompter,
        *,
        half: bool = False,
        beams: int = 1,
        batch_size: int | None = None,
        max_new_tokens: int | None = None,
    ) -> None:
        """Takes `model` over: its layers are changed in place."""
        self.prompter = prompter
        self._max_prompt = within_positions(model, MAX_PROMPT_TOKENS)
        budget = max_new_tokens or MAX_NEW_TOKENS[prompter.notation]
        self._budget = within_positions(model, budget, 2)
        self._search = Search(model, half, beams, batch_size, self._budget)

    @classmethod
    def load(
        cls,
        folder: Path,
        manifest: Manifest | None,
        schema: Schema | str | None = None,
        device: str | None = None,
        precision: str = "auto",
        beams: int = 1,
        batch_size: int | None = None,
        prefix: str | None = None,
        threads: int | None = None,
    ) -> Seq2SeqBackend:
        """`manifest` is None for a checkpoint from elsewhere, which then needs a `schema`."""
        place, half = set_up(device, precision, threads)
        lesson = _choose_lesson(folder, manifest, schema)
        model, tokenizer = load_pretrained(folder)
        if prefix is not None:
            lesson = replace(lesson, prefix=prefix)
        prompter = Prompter(tokenizer, (manifest and manifest.notation) or "brackets", lesson)
        return cls(model.to(place), prompter, half=half, beams=beams, batch_size=batch_size)

    @property
    def schema(self) -> Schema:
        return self.prompter.lesson.schema

    def fits(self, text: str) -> bool:
        return len(self.prompter.prompt(text).tokens) <= min(MAX_PASSAGE_TOKENS, self._max_prompt)

    def predict(self, passages: Sequence[Passage]) -> list[Prediction]:
        prompts = [self.prompter.prompt(*passage).tokens for passage in passages]
        if (longest := max(map(len, prompts), default=0)) > self._max_prompt:
            raise EventlangError(f"a passage has {longest} tokens; the most is {self._max_prompt}")

        def start(index: int) -> Any:
            text, entities = passages[index]
            constraint = self.prompter.constraint
            return constraint.start(text, max_new_tokens=self._budget, entities=entities)

        return list(map(self._read, passages, self._search.run(prompts, start), strict=True))

    def _read(self, passage: Passage, output: Hypothesis) -> Prediction:
        reading = self.prompter.constraint.read(
            output.tokens, passage.text, entities=passage.entities, max_new_tokens=self._budget
        )
        confidences = {
            event: prod(output.probabilities[start:end])
            for event, (start, end) in reading.token_ranges.items()
        }
        if self.prompter.notation == "compact":
            return Prediction(reading.graph, confidences, reading.cut_short)

        grounding = ground(reading.graph, passage.text, passage.entities or (), in_order=True)
        placed: dict[Event, float] = {}
        pairs = list(zip(reading.graph.events, grounding.graph.events, strict=True))
        while pairs:
            spelled, event = pairs.pop()
            if event not in placed:
                placed[event] = confidences[spelled]
                pairs += [
                    (before, after)
                    for (_, before), (_, after) in zip(
                        spelled.arguments, event.arguments, strict=True
                    )
                    if isinstance(before, Event) and isinstance(after, Event)
                ]
        return Prediction(grounding.graph, placed, reading.cut_short, tuple(grounding.diagnostics))


def _choose_lesson(folder: Path, manifest: Manifest | None, schema: Schema | str | None) -> Lesson:
    if manifest:
        return manifest.lesson_for(schema)[1]
    if schema is None:
        raise EventlangError(
            f"{folder} has no {FILE_NAME}, so eventlang did not train it. To run it as a "
            "bracket-string model, name its schema with --schema"
        )
    return Lesson(schema if isinstance(schema, Schema) else Schema.load(schema))
