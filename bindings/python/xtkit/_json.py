"""Turns the library's JSON into the frozen classes, by the types of their fields."""

import dataclasses
import functools
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, TypeVar, Union, cast, get_args, get_origin

T = TypeVar("T")
Reader = Callable[[Any], Any]


def build(kind: type[T], document: Mapping[str, Any]) -> T:
    """A member that is absent counts as null, and one that `kind` has no field for is left out."""
    return cast(T, _reader_of(cast(Any, kind))(document))


def _key_of(name: str) -> str:
    return re.sub("_(.?)", lambda found: found[1].upper(), name)


def _time(text: str) -> Any:
    try:
        return datetime.fromisoformat(text.replace("Z", "+00:00"))
    except ValueError:  # a year that Python cannot hold
        return None


@functools.cache
def _reader_of(kind: Any) -> Reader:
    origin, arguments = get_origin(kind), get_args(kind)
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        members = [(_key_of(field.name), _reader_of(cast(Any, field.type))) for field in dataclasses.fields(kind)]
        return lambda document: kind(*[read(document.get(key)) for key, read in members])
    if origin is Union:
        present = _reader_of(arguments[0])
        return lambda value: None if value is None else present(value)
    if origin is tuple:
        item = _reader_of(arguments[0])
        return lambda values: tuple(map(item, values or ()))
    if origin is Mapping:
        entry = _reader_of(arguments[1])
        return lambda values: {key: entry(value) for key, value in (values or {}).items()}
    return _time if kind is datetime else lambda value: value
