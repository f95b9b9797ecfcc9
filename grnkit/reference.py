"""The components' options in words, for `grnkit describe`. Run as a module, it prints `docs/options.md`."""

import json
from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from grnkit.components import Component
from grnkit.recipe.options import alternatives, choices, plain
from grnkit.registry import DISTRIBUTION, ROLES, installed, role_of

_TYPE_WORDS = {bool: "true or false", int: "whole number", float: "number", str: "text", Path: "path"}
_BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


class Option(NamedTuple):
    name: str
    takes: str
    default: str
    """Empty for an option that must be given."""
    help: str


def summary_line(kind: type[Component]) -> str:
    return " ".join((kind.__doc__ or "").strip().partition("\n\n")[0].split())


def options_of(kind: type[Component]) -> Iterator[Option]:
    for name, field in kind.model_fields.items():
        takes = " ".join([_words(field.annotation), *_bounds(field)])
        yield Option(name, takes, _default(field), " ".join((field.description or "").split()))


def markdown() -> Iterator[str]:
    yield "# Options\n"
    yield "Every built-in component. `grnkit describe NAME` shows the same, for your own plugins too."
    yield "`make docs` writes this page from the components."
    for role in ROLES:
        yield f"\n## {role.key.capitalize()}"
        kinds = [
            offer.kind for offer in installed().offers if offer.role == role and offer.origin == DISTRIBUTION
        ]
        for kind in sorted(kinds, key=lambda kind: kind.name):
            yield f"\n### {kind.name}\n\n{summary_line(kind)}\n"
            yield f"`from {kind.__module__} import {kind.__name__}`"
            if kind.model_fields:
                yield "\n| Option | Takes | Default | Meaning |\n|---|---|---|---|"
            for name, takes, default, meaning in options_of(kind):
                cells = f"`{name}`", takes, f"`{default}`" if default else "required", meaning
                yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _words(annotation: Any) -> str:
    return " or ".join(
        dict.fromkeys(_word(each) for each in alternatives(annotation) if each is not NoneType)
    )


def _word(member: Any) -> str:
    kind = get_origin(member) or member
    if values := choices(member):
        return ", ".join(map(str, values))
    if kind in _TYPE_WORDS or not isinstance(kind, type):
        return _TYPE_WORDS.get(kind, "any value")
    if issubclass(kind, Sequence | Set):
        return f"list of ({_words(get_args(member)[0])})" if get_args(member) else "list"
    if issubclass(kind, Mapping):
        return "mapping"
    return role_of(kind).noun if issubclass(kind, Component) else kind.__name__


def _bounds(field: FieldInfo) -> list[str]:
    return [
        f"{sign} {getattr(rule, bound):,}"
        for rule in field.metadata
        for bound, sign in _BOUNDS.items()
        if hasattr(rule, bound)
    ]


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return ""
    value = plain(field.get_default(call_default_factory=True), str, lambda kind: kind.name)
    return value if value and isinstance(value, str) else json.dumps(value, ensure_ascii=False)


if __name__ == "__main__":
    print(*markdown(), sep="\n")
