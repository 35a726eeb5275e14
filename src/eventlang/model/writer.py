"""A trained model that answers in text: prompts in, ranked sentences out."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from eventlang.constraint.mentions import Mentions
from eventlang.engine.head import Head
from eventlang.engine.prose_search import ProseSearch
from eventlang.model.loading import load_pretrained
from eventlang.training.budgets import MAX_OUTPUT_TOKENS, within_positions
from eventlang.training.hardware import set_up
from eventlang.training.manifest import Writing
from eventlang.training.spelling import restore
from eventlang.training.wording import ProsePrompt, Wording


class Written(NamedTuple):
    text: str
    score: float
    """The mean log-probability of its tokens."""
    cut_short: bool


class Writer:
    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        writing: Writing,
        *,
        half: bool = False,
        beams: int,
        batch_size: int | None = None,
    ) -> None:
        """Takes `model` over: its layers are changed in place."""
        self.wording = Wording(tokenizer, writing.prefix)
        self._budget = writing.max_tokens
        self._most = within_positions(model, MAX_OUTPUT_TOKENS, 2)
        vocabulary = self.wording.vocabulary
        head = Head(model, vocabulary.pieces.keys() - {tokenizer.unk_token_id}, half)
        rows = batch_size and batch_size * beams
        self._search = ProseSearch(model, half, beams, rows, self._most, head, vocabulary)

    @classmethod
    def load(
        cls, folder: Path, writing: Writing, device: str | None, precision: str, **options: Any
    ) -> Writer:
        place, half = set_up(device, precision)
        model, tokenizer = load_pretrained(folder)
        return cls(model.to(place), tokenizer, writing, half=half, **options)

    def write(
        self,
        prompts: Sequence[ProsePrompt],
        with_names: bool,
        progress: Callable[[int], object] = lambda _: None,
    ) -> list[list[Written]]:
        """Each prompt's texts, the likeliest first. `with_names` makes them hold all its names."""

        def start(index: int) -> tuple[Mentions, int]:
            names = list(prompts[index].names) if with_names else []
            mentions = Mentions(names, self.wording.vocabulary, self.wording.tokens_of)
            budget = self._budget + 2 * mentions.tokens_needed(mentions.start)
            return mentions, min(budget, self._most)

        results: list[list[Written]] = [[] for _ in prompts]
        for index, drafts in self._search.run([prompt.tokens for prompt in prompts], start):
            for tokens, score, cut_short in drafts:
                text = restore(self.wording.text_of(tokens), prompts[index].names)
                results[index].append(Written(text, score, cut_short))
            progress(1)
        return results
