"""Fine-tune T5 or BART on a curriculum, and write the model folder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from transformers import GenerationConfig

from eventlang.constraint import compact_tokens
from eventlang.engine.stacks import start_tokens
from eventlang.model.extraction import Extraction
from eventlang.model.loading import add_tokens, load_pretrained
from eventlang.model.network import Network
from eventlang.model.prompts import Prompter
from eventlang.model.prose import Prose
from eventlang.model.rows import extraction_rows, prose_rows
from eventlang.model.task import Objective, Seq2SeqTask
from eventlang.training.budgets import MAX_NEW_TOKENS
from eventlang.training.card import TrainingReport
from eventlang.training.curriculum import Curriculum
from eventlang.training.examples import Example
from eventlang.training.manifest import Manifest, Writing
from eventlang.training.pretrained import save_checkpoint
from eventlang.training.session import Session
from eventlang.training.wording import Wording, graph_labels

# A model with one task needs no prefix, and is spared its tokens.
_PREFIXES = {"extract": "extract events: ", "verbalize": "verbalize: ", "summarize": "summarize: "}


def train_seq2seq(curriculum: Curriculum, session: Session) -> TrainingReport:
    settings = session.settings
    model, tokenizer = load_pretrained(settings.base)
    prefixes = _PREFIXES if len(settings.tasks) > 1 else dict.fromkeys(_PREFIXES, "")
    lessons = {
        name: replace(lesson, prefix=prefixes["extract"] + lesson.prefix)
        for name, lesson in curriculum.lessons.items()
    }
    examples, held_out = session.hold_out(curriculum.examples)
    compact = lessons and settings.notation == "compact"
    labels = compact_tokens([lesson.schema for lesson in lessons.values()]) if compact else {}
    if "verbalize" in settings.tasks:
        labels |= graph_labels(example.graph for example in _of("verbalize", examples))
    add_tokens(model, tokenizer, labels)
    label_ids = [*tokenizer.convert_tokens_to_ids(list(labels)), tokenizer.eos_token_id]
    network = Network(model.to(session.device), label_ids, settings.dropout, session.half)

    left_out = curriculum.left_out.copy()
    objectives: list[Objective] = []
    writing: dict[str, Writing] = {}
    for name in settings.tasks:
        taught, held = _of(name, examples), _of(name, held_out)
        if name == "extract":
            prompters = {
                key: Prompter(tokenizer, settings.notation, each) for key, each in lessons.items()
            }
            rows = extraction_rows(session.encoding(taught), prompters, left_out)
            objectives.append(Extraction(network, prompters, label_ids, rows, held))
        else:
            wording = Wording(tokenizer, prefixes[name])
            rows = prose_rows(taught, wording, left_out)
            objectives.append(Prose(rows, prose_rows(held, wording, Counter())))
            writing[name] = Writing(prefix=prefixes[name], max_tokens=objectives[-1].budget())
    rows = [row for objective in objectives for row in objective.rows]

    def save(folder: Path) -> None:
        notation = settings.notation if lessons else None
        budgets = [each.max_tokens for each in writing.values()]
        budget = MAX_NEW_TOKENS[notation] if notation else max(budgets)
        _save(network.export(), tokenizer, budget, folder)
        threshold = max((o.threshold for o in objectives if isinstance(o, Extraction)), default=0.0)
        Manifest(notation, lessons, writing=writing, threshold=threshold).write(folder)

    return session.train(
        Seq2SeqTask(network, objectives, settings.mix),
        curriculum,
        examples=[row.example for row in rows],
        held_out=held_out,
        left_out=left_out,
        encoded=((row.prompt.tokens, row.target) for row in rows),
        save=save,
    )


def _of(task: str, examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.task == task]


def _save(model: Any, tokenizer: Any, max_new_tokens: int, folder: Path) -> None:
    # The base model's own settings suit summaries: they forbid repeats and force an early end.
    start, *forced = start_tokens(model)
    model.generation_config = GenerationConfig(
        decoder_start_token_id=start,
        forced_bos_token_id=forced[0] if forced else None,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
        max_new_tokens=max_new_tokens,
    )
    model.config.task_specific_params = None
    save_checkpoint(model, tokenizer, folder)
