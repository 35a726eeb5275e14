"""What a model folder holds beside the Hugging Face files: its tasks, notation and schemas."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from eventlang.constraint import compact_tokens
from eventlang.diagnostics import EventlangError
from eventlang.schema import Schema
from eventlang.training.settings import Method, Notation

FILE_NAME = "eventlang.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Lesson:
    """One schema that a model has learnt."""

    schema: Schema
    prefix: str = ""
    """Goes before each sentence, and tells the model which schema to write."""
    given_types: frozenset[str] = field(default_factory=frozenset)
    """The entity types that it has learnt to read as marks in its input."""


class Writing(BaseModel):
    """How a model has learnt a task whose answer is text."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    prefix: str
    max_tokens: Annotated[int, Field(gt=0)]
    """Enough for nearly every answer in the training data."""


class _Versioned(BaseModel):
    format_version: int


class _StoredLesson(BaseModel):
    model_config = ConfigDict(extra="forbid")
    name: str
    file: Annotated[str, Field(pattern=r"^[\w-]+\.toml$")]
    prefix: str
    given_types: list[str]


class _Stored(_Versioned):
    model_config = ConfigDict(extra="forbid")
    method: Method = "seq2seq"
    notation: Notation | None = None
    schemas: list[_StoredLesson]
    writing: dict[str, Writing] = {}
    threshold: Annotated[float, Field(ge=0, le=1)] = 0.0


@dataclass(frozen=True)
class Manifest:
    notation: Notation | None
    """None for a model that does not write events."""
    lessons: dict[str, Lesson]
    """By name. The first is the default."""
    method: Method = "seq2seq"
    writing: dict[str, Writing] = field(default_factory=dict)
    """By task: verbalize and summarize."""
    threshold: float = 0.0
    """The confidence below which events are dropped, unless the user names another."""

    @property
    def tasks(self) -> list[str]:
        return [*(["extract"] if self.lessons else []), *self.writing]

    def require(self, task: str, folder: str | Path) -> None:
        if task not in self.tasks:
            raise EventlangError(
                f"{folder} was trained to {' and '.join(self.tasks) or 'do nothing'}, not to "
                f"{task}: `eventlang train --task {task}` makes a model that can"
            )

    def lesson_for(self, schema: Schema | str | Path | None) -> tuple[str, Lesson]:
        """The lesson to extract under, with its name. `schema` may be one of those names."""
        if schema is None:
            schema, *others = self.lessons
            if others:
                logging.getLogger(__name__).warning(
                    "extracting under schema %s; --schema picks another: %s",
                    schema,
                    ", ".join(others),
                )
        if isinstance(schema, str) and schema in self.lessons:
            return schema, self.lessons[schema]
        chosen = schema if isinstance(schema, Schema) else Schema.load(schema)
        if self.notation != "brackets":
            learnt = compact_tokens(each.schema for each in self.lessons.values())
            if unknown := [label for label in compact_tokens([chosen]) if label not in learnt]:
                raise EventlangError(
                    f"the model has not learnt {len(unknown)} of this schema's labels, such as "
                    f"{unknown[0]}. Use one of its own schemas ({', '.join(self.lessons)}) or a "
                    "narrower one"
                )
        # A schema of the user's own, say a narrowed one, is treated as the most similar lesson.
        name = min(
            self.lessons, key=lambda n: len(self.lessons[n].schema.events.keys() ^ chosen.events)
        )
        return name, replace(self.lessons[name], schema=chosen)

    def write(self, folder: Path) -> None:
        entries = []
        for number, (name, lesson) in enumerate(self.lessons.items(), 1):
            file = "schema.toml" if number == 1 else f"schema-{number}.toml"
            (folder / file).write_text(lesson.schema.to_toml(), "utf-8")
            types = sorted(lesson.given_types)
            entries.append(
                _StoredLesson(name=name, file=file, prefix=lesson.prefix, given_types=types)
            )
        stored = _Stored(
            format_version=FORMAT_VERSION,
            method=self.method,
            notation=self.notation,
            schemas=entries,
            writing=self.writing,
            threshold=self.threshold,
        )
        (folder / FILE_NAME).write_text(stored.model_dump_json(indent=2) + "\n", "utf-8")

    @classmethod
    def read(cls, folder: Path) -> Manifest | None:
        """None for a checkpoint that eventlang did not train."""
        path = folder / FILE_NAME
        if not path.is_file():
            return None
        text = path.read_text("utf-8-sig", "replace")
        try:
            if (version := _Versioned.model_validate_json(text).format_version) > FORMAT_VERSION:
                raise EventlangError(
                    f"{path} has format version {version}, and this release reads up to "
                    f"{FORMAT_VERSION}: upgrade eventlang"
                )
            stored = _Stored.model_validate_json(text)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            raise EventlangError(f"{path} is damaged: {place} {problem['msg']}") from None
        lessons = {
            each.name: Lesson(
                Schema.load(folder / each.file), each.prefix, frozenset(each.given_types)
            )
            for each in stored.schemas
        }
        return cls(stored.notation, lessons, stored.method, stored.writing, stored.threshold)
