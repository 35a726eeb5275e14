"""The encoder back end: passages in, checked graphs out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import torch

from eventlang.diagnostics import EventlangError
from eventlang.graph import EventGraph
from eventlang.pipeline.construction import (
    LEAST_CONFIDENCE,
    LEAST_LINK,
    MAX_LINKS_OF_TRIGGER,
    Evidence,
    Link,
    build_events,
)
from eventlang.pipeline.folder import load_encoder, load_heads
from eventlang.pipeline.linker import Candidates, Linking
from eventlang.pipeline.mentions import Mention, find_mentions
from eventlang.pipeline.network import Network, max_tokens
from eventlang.pipeline.words import Words, split_words, tokenize
from eventlang.schema import Schema
from eventlang.training.backend import Passage, Prediction
from eventlang.training.budgets import MAX_PASSAGE_TOKENS
from eventlang.training.hardware import set_up
from eventlang.training.manifest import Lesson, Manifest
from eventlang.training.pretrained import refuse_nan

_BATCH_TOKENS = {"cpu": 1024, "cuda": 8192}
_NO_EVENTS = Prediction(EventGraph(), {})


class PipelineBackend:
    def __init__(
        self,
        network: Network,
        tokenizer: Any,
        lesson: Lesson,
        schema: Schema | None = None,
        batch_size: int | None = None,
    ) -> None:
        """The network answers as it was taught in `lesson`; a narrower `schema` filters that."""
        self.schema = schema or lesson.schema
        self._network, self._tokenizer, self._lesson = network, tokenizer, lesson
        self._batch_size = batch_size
        self._max_tokens = max_tokens(network.encoder)
        self._labels = network.heads.labels
        self._allowed_tags = self._labels.allowed_tags(lesson.schema)
        self._allowed_roles = self._labels.allowed_roles(lesson.schema)

    @classmethod
    def load(
        cls,
        folder: Path,
        manifest: Manifest,
        schema: Schema | str | None = None,
        device: str | None = None,
        precision: str = "auto",
        batch_size: int | None = None,
        threads: int | None = None,
    ) -> PipelineBackend:
        place, half = set_up(device, precision, threads)
        name, chosen = manifest.lesson_for(schema)
        encoder, tokenizer = load_encoder(folder)
        heads = load_heads(folder, encoder.config.hidden_size)
        lesson = manifest.lessons[name]
        if heads.labels.extended([lesson.schema], ()).model_dump() != heads.labels.model_dump():
            raise EventlangError(f"the schema in {folder} has labels that the model has not learnt")
        network = Network(encoder.bfloat16() if half else encoder, heads, half).to(place).eval()
        return cls(network, tokenizer, lesson, chosen.schema, batch_size)

    def fits(self, text: str) -> bool:
        tokens = tokenize(self._tokenizer, text, self._lesson.prefix)["input_ids"]
        return len(tokens) <= min(MAX_PASSAGE_TOKENS, self._max_tokens)

    def predict(self, passages: Sequence[Passage]) -> list[Prediction]:
        predictions = [_NO_EVENTS] * len(passages)
        for index, evidence in self._weigh(passages):
            predictions[index] = build_events(evidence, self.schema, self._labels.modifiers)
        return predictions

    def _weigh(self, passages: Sequence[Passage]) -> Iterator[tuple[int, Evidence]]:
        """The mentions and links of the passages, by index. Those with no trigger may be absent."""
        words = [split_words(self._tokenizer, p.text, self._lesson.prefix) for p in passages]
        longest, most = max((len(w.tokens) for w in words), default=0), self._max_tokens
        if longest > most:
            raise EventlangError(f"a passage has {longest} tokens; the most is {most}")
        for batch in self._batches(words):
            found = self._weigh_batch([passages[i] for i in batch], [words[i] for i in batch])
            yield from zip(batch, found, strict=False)

    def _batches(self, words: list[Words]) -> Iterator[list[int]]:
        pending = [index for index, each in enumerate(words) if each.starts]
        pending.sort(key=lambda index: -len(words[index].tokens))
        room = _BATCH_TOKENS[self._network.encoder.device.type]
        start = 0
        while start < len(pending):
            size = self._batch_size or max(1, room // len(words[pending[start]].tokens))
            yield pending[start : start + size]
            start += size

    @torch.inference_mode()
    def _weigh_batch(self, passages: list[Passage], words: list[Words]) -> list[Evidence]:
        heads = self._network.heads
        vectors, lengths = self._network(words)
        logits = heads.tag(vectors, lengths, [self._allowed_tags])
        for layer in logits:
            refuse_nan(layer)
        entity_tags, trigger_tags = (layer.softmax(-1).cpu().numpy() for layer in logits)
        batch = [
            Candidates.of(self._mentions(*row), self._labels, self._allowed_roles)
            for row in zip(passages, words, entity_tags, trigger_tags, strict=True)
        ]
        if not any(sentence.trigger_count for sentence in batch):
            return []
        return self._evidence(passages, batch, heads.linker(vectors, lengths, batch))

    def _mentions(
        self, passage: Passage, words: Words, entity_tags: Any, trigger_tags: Any
    ) -> list[Mention]:
        labels, count = self._labels, len(words.starts)
        triggers = list(find_mentions(trigger_tags[:count], labels.trigger_kinds, words, True))
        if not triggers:
            return []
        found = find_mentions(entity_tags[:count], labels.entity_kinds, words, False)
        if passage.entities is None:
            return [*triggers, *found]
        known = self._lesson.schema.entities
        given = {
            Mention(span, entity.offsets, entity.type, False)
            for entity in passage.entities
            if entity.type in known and (span := words.covering(entity.offsets))
        }
        # Corpora such as GE11 give the proteins and leave the sites to be found.
        bound = self._lesson.given_types or known
        places = {(mention.words, mention.type) for mention in given}
        free = [m for m in found if m.type not in bound and (m.words, m.type) not in places]
        return [*triggers, *given, *free]

    def _evidence(
        self, passages: list[Passage], batch: list[Candidates], linking: Linking
    ) -> list[Evidence]:
        probabilities = linking.role_logits.softmax(-1).cpu().numpy()
        probabilities[:, 0] = 0
        roles, chances = probabilities.argmax(1).tolist(), probabilities.max(1)
        pair_modifiers = linking.pair_modifiers.cpu().numpy()
        pairs = [(number, *pair) for number, each in enumerate(batch) for pair in each.pairs]

        links: list[list[Link]] = [[] for _ in batch]
        chosen: dict[tuple[int, int], list[int]] = defaultdict(list)
        crowded = set()
        for pair in np.argsort(-chances, kind="stable")[: (chances >= LEAST_LINK).sum()]:
            number, trigger, argument = pairs[pair]
            if len(chosen[number, trigger]) == MAX_LINKS_OF_TRIGGER:
                if chances[pair] >= LEAST_CONFIDENCE:
                    crowded.add(number)
                continue
            chosen[number, trigger].append(int(pair))
            role, chance = self._labels.roles[roles[pair]], float(chances[pair])
            links[number].append(Link(trigger, argument, role, chance, pair_modifiers[pair]))

        couples = [two for each in chosen.values() for two in combinations(sorted(each), 2)]
        questions = [(one, roles[one], other, roles[other]) for one, other in couples]
        answers = self._network.heads.linker.same_event(linking, questions).sigmoid().tolist()
        together: list[dict[tuple[int, int, int], float]] = [{} for _ in batch]
        for (one, other), answer in zip(couples, answers, strict=True):
            number, trigger, argument = pairs[one]
            together[number][trigger, argument, pairs[other][2]] = answer

        modifiers = linking.trigger_modifiers.cpu().split([each.trigger_count for each in batch])
        return [
            Evidence(
                p.text, batch[n].mentions, links[n], together[n], modifiers[n].numpy(), n in crowded
            )
            for n, p in enumerate(passages)
        ]
