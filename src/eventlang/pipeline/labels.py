"""The classes of a pipeline's heads, each known by its place in a list."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from eventlang.schema import Schema

Kind = tuple[str, ...]
"""What one B or I tag says: an entity's type, or all the event types that share a trigger."""


class Labels(BaseModel):
    """Tag 0 is O, and kind n has the tags 2n + 1 (B) and 2n + 2 (I). Role 0 is "no role"."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    entity_kinds: tuple[Kind, ...] = ()
    trigger_kinds: tuple[Kind, ...] = ()
    types: tuple[str, ...] = ()
    roles: tuple[str, ...] = ("",)
    modifiers: tuple[tuple[str, str], ...] = ()

    def extended(self, schemas: Iterable[Schema], trigger_kinds: Iterable[Kind]) -> Labels:
        """New labels come last, so that heads trained on these ones can go on learning."""
        schemas = list(schemas)
        entities = {name for schema in schemas for name in schema.entities}
        events = {name for schema in schemas for name in schema.events}
        roles = {name for schema in schemas for each in schema.events.values() for name in each}
        new: dict[str, set[Any]] = {
            "entity_kinds": {(name,) for name in entities},
            "trigger_kinds": {*trigger_kinds, *((name,) for name in events)},
            "types": entities | events,
            "roles": roles,
            "modifiers": {pair for schema in schemas for pair in schema.modifier_meanings},
        }
        fields = self.model_dump().items()
        return Labels.model_validate(
            {field: (*known, *sorted(new[field].difference(known))) for field, known in fields}
        )

    @cached_property
    def type_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.types)}

    def allowed_tags(self, schema: Schema) -> tuple[list[bool], list[bool]]:
        """For entities and for triggers."""

        def tags(kinds: tuple[Kind, ...], known: frozenset[str]) -> list[bool]:
            return [True, *(known.issuperset(kind) for kind in kinds for _ in "BI")]

        events = frozenset(schema.events)
        return tags(self.entity_kinds, schema.entities), tags(self.trigger_kinds, events)

    def allowed_roles(self, schema: Schema) -> NDArray[np.bool_]:
        """By the trigger's type, the argument's type and the role."""
        numbers = self.type_numbers
        allowed = np.zeros((len(numbers), len(numbers), len(self.roles)), dtype=np.bool_)
        allowed[:, :, 0] = True
        for event_type, roles in schema.events.items():
            for name, role in roles.items():
                arguments = [numbers[each] for each in role.types if each in numbers]
                allowed[numbers[event_type], arguments, self.roles.index(name)] = True
        return allowed
