"""Fine-tune an encoder and its heads on a curriculum, and write the model folder."""

from collections import Counter
from pathlib import Path

import torch

from eventlang.kg.triples import type_triples
from eventlang.pipeline.folder import HEADS_FILE, load_encoder, load_heads, save_heads
from eventlang.pipeline.labels import Labels
from eventlang.pipeline.network import Heads, Network, max_tokens
from eventlang.pipeline.rows import annotate, encode_row
from eventlang.pipeline.task import PipelineTask
from eventlang.pipeline.words import split_words
from eventlang.training.card import TrainingReport
from eventlang.training.curriculum import Curriculum
from eventlang.training.examples import NO_TEXT
from eventlang.training.manifest import Manifest
from eventlang.training.pretrained import save_checkpoint
from eventlang.training.session import Session
from eventlang.training.tuning import set_dropout


def train_pipeline(curriculum: Curriculum, session: Session) -> TrainingReport:
    settings, lessons = session.settings, curriculum.lessons
    encoder, tokenizer = load_encoder(settings.base)
    width, most = encoder.config.hidden_size, max_tokens(encoder)
    base = Path(settings.base)
    earlier = load_heads(base, width) if (base / HEADS_FILE).exists() else None

    examples, held_out = session.hold_out(curriculum.examples)
    left_out = curriculum.left_out.copy()
    annotated = []
    for example in session.encoding(examples):
        lesson = lessons[example.schema]
        words = split_words(tokenizer, example.text, lesson.prefix)
        if len(words.tokens) > most:
            left_out[f"sentences of over {most} tokens"] += 1
        elif not words.starts:
            left_out[NO_TEXT] += 1
        else:
            annotated.append(annotate(example, words, lesson.schema, left_out))
    labels = (earlier.labels if earlier else Labels()).extended(
        (lesson.schema for lesson in lessons.values()),
        (kind for each in annotated for kind in each.spans(are_triggers=True).values()),
    )
    allowed = {name: labels.allowed_roles(lesson.schema) for name, lesson in lessons.items()}
    rows = [encode_row(each, labels, allowed[each.example.schema], left_out) for each in annotated]

    heads = Heads(width, labels, settings.head, settings.fusion, settings.dropout)
    if earlier:
        _carry_over(earlier, heads)
    pairs = Counter(
        (row.candidates.mentions[trigger].type, row.candidates.mentions[argument].type)
        for row in rows
        for trigger, argument in row.candidates.pairs
    )
    heads.linker.fusion.fit(type_triples(row.example.graph for row in rows), pairs, settings.seed)
    set_dropout(encoder, settings.dropout, session.device)
    network = Network(encoder, heads, session.half).to(session.device)
    task = PipelineTask(network, tokenizer, lessons, rows, held_out)

    def save(folder: Path) -> None:
        save_checkpoint(encoder, tokenizer, folder)
        save_heads(heads, folder)
        Manifest(None, lessons, "pipeline", threshold=task.threshold).write(folder)

    return session.train(
        task,
        curriculum,
        examples=[row.example for row in rows],
        held_out=held_out,
        left_out=left_out,
        encoded=((row.words.tokens, row.tags, row.roles, row.events) for row in rows),
        save=save,
    )


@torch.no_grad()
def _carry_over(earlier: Heads, heads: Heads) -> None:
    """Keep what a base pipeline's heads have learnt. New labels come after the old ones."""
    learnt = dict(earlier.named_parameters())
    for name, weight in heads.named_parameters():
        if name in learnt and learnt[name].shape[1:] == weight.shape[1:]:
            weight[: len(learnt[name])] = learnt[name]
