"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(exists=True, path_type=Path)


def assignments(flag: str, name: str, help: str) -> Callable[[Command], Command]:
    """A repeatable NAME=VALUE option, given to the command as a dict."""

    def collect(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
        values: dict[str, str] = {}
        for pair in pairs:
            key, equals, value = (part.strip() for part in pair.partition("="))
            if not (key and equals):
                raise click.BadParameter(f"Write '{pair}' as NAME=VALUE.")
            if key in values:
                raise click.BadParameter(f"'{key}' is given twice. Write a list as {key}=[a,b].")
            values[key] = value
        return values

    return click.option(flag, name, metavar="NAME=VALUE", multiple=True, callback=collect, help=help)


variables = assignments("--set", "variables", "Give one of the recipe's variables.")
aliases = click.option(
    "--aliases",
    type=FILE,
    multiple=True,
    help="Other names for genes: STRING's aliases or info file, or two columns.",
)
jobs = click.option("--jobs", "-j", type=click.IntRange(1, 1024), help="Cores to use.  [default: all]")
out = click.option(
    "--out",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    help="The result folder.  [default: results/NAME]",
)
timeout = click.option(
    "--timeout",
    type=click.FloatRange(0, 1e8, min_open=True),
    metavar="SECONDS",
    help="Fail a task that takes longer.",
)
