"""The errors that users see, and helpers for wording them."""

from collections.abc import Iterable
from difflib import get_close_matches


class GrnkitError(Exception):
    """An expected failure, whose message says what happened and what to do."""


class InputError(GrnkitError, ValueError):
    """A file, option or array is wrong. The command line exits with status 2."""


class InferenceError(GrnkitError, RuntimeError):
    """A method has no answer that it can stand behind, so its task fails."""


class PluginError(GrnkitError):
    """A plugin broke its contract."""


def listing(names: Iterable[object], most: int = 5) -> str:
    """Join the first few names: `A, B and 7 more`."""
    texts = [str(name) for name in names]
    shown = ", ".join(texts[:most])
    return f"{shown} and {len(texts) - most:,} more" if len(texts) > most else shown


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else the choices."""
    by_lower_case = {choice.lower(): choice for choice in known}
    for match in get_close_matches(name.lower(), by_lower_case, n=1):
        return f"Did you mean '{by_lower_case[match]}'?"
    return (
        f"Choose from: {listing(sorted(by_lower_case.values()), 20)}." if by_lower_case else "There are none."
    )


def check_size(what: str, size: int, limit: int, bytes_needed: float, advice: str) -> None:
    """Refuse a job past a stated limit, with the memory that it would need."""
    if size > limit:
        raise InputError(
            f"{size:,} {what} are past the limit of {limit:,}, and would need about "
            f"{bytes_needed / 1e9:,.1f} GB of memory. {advice}"
        )
