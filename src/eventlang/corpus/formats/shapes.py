"""Checking JSON from outside against the shape that a format gives it."""

from functools import cache
from typing import Any, cast

from eventlang.corpus.formats.sources import fault


@cache
def _adapter(shape: Any) -> Any:
    # Imported here, because only reading needs it and it is slow to load.
    from pydantic import TypeAdapter

    return TypeAdapter(shape)


def conform[T](shape: type[T], value: object, path: str, line: int, what: str) -> T:
    """`value` as the dataclass `shape`, or an `InputError` that names the first wrong field."""
    try:
        return cast(T, _adapter(cast(Any, shape)).validate_python(value))
    except ValueError as error:
        first = cast(Any, error).errors()[0]
        # A step such as `_Span` names the member of a union that was tried, not a key.
        field = ".".join(str(step) for step in first["loc"] if not str(step).startswith("_"))
        problem = first["msg"] if field else "it must be a JSON object"
        place = f"{what}, {field}" if field else what
        raise fault("syntax", f"{place}: {problem}", path, line) from None
