"""What a run shows in the terminal: checks and progress on stderr, and its summary on stdout."""

import csv
import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from threading import Lock
from time import monotonic

import click

from grnkit.io.cells import rounded, unguarded
from grnkit.result.loader import EDGES, Result
from grnkit.runtime import Advance, resources

SECONDS_BETWEEN_LINES = 10
TOP_EDGES, MOST_NOTES, MOST_FAILURES, MOST_ROWS, MOST_MEASURES = 10, 8, 5, 45, 3


class _Messages(logging.Handler):
    """Each distinct message once, however many workers send it."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        text, topic = record.getMessage(), getattr(record, "topic", None)
        if text not in self.shown:
            self.shown.add(text)
            if topic:
                mark = click.style("WARNING", "yellow") if record.levelno > logging.INFO else "ok     "
                text = f"{mark} {topic}: {text}"
            click.echo(text, sys.stderr)


@contextmanager
def reporting() -> Iterator[set[str]]:
    """Show the messages and progress of what runs inside. Gives the messages shown."""
    logger, messages = logging.getLogger("grnkit"), _Messages()
    logger.setLevel(logging.INFO)
    logger.addHandler(messages)
    try:
        with _bars() if sys.stderr.isatty() else resources(display=_progress_lines):
            yield messages.shown
    finally:
        logger.removeHandler(messages)


@contextmanager
def _bars() -> Iterator[None]:
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    label = progress.TextColumn("{task.description}", markup=False)
    with progress.Progress(
        label, *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bars:

        @contextmanager
        def display(description: str, total: int) -> Iterator[Advance]:
            bar = bars.add_task(description, total=total)
            try:
                yield lambda steps: bars.advance(bar, steps)
            finally:
                bars.remove_task(bar)

        with resources(display=display):
            yield


@contextmanager
def _progress_lines(description: str, total: int) -> Iterator[Advance]:
    """A line now and then, for a log file."""
    done, last, lock = 0, monotonic(), Lock()

    def advance(steps: int) -> None:
        nonlocal done, last
        with lock:
            done += steps
            if monotonic() - last > SECONDS_BETWEEN_LINES:
                last = monotonic()
                click.echo(f"{description}: {done:,} of {total:,}", err=True)

    yield advance


def print_result(result: Result, shown: set[str]) -> None:
    manifest = result.manifest
    notes = [note for note in manifest["notes"] if not any(note in text for text in shown)]
    for note in notes[:MOST_NOTES]:
        click.echo(f"Note: {note}")
    if len(notes) > MOST_NOTES:
        click.echo("The report has more notes.")
    if manifest["answer"]:
        _print_edges(result)
    _print_scores(result)
    for failure in manifest["failures"][:MOST_FAILURES]:
        click.echo("Task {task} ({title}) failed: {error}".format(**failure), err=True)
    if result.failed:
        click.echo(f"{result.failed:,} of {manifest['tasks']:,} tasks failed. See scores.tsv.", err=True)
    main_table = EDGES if manifest["answer"] else "scores.tsv"
    click.echo(f"\nReport: {result.folder / 'report.html'}\nTable:  {result.folder / main_table}")


def print_table(rows: Iterable[Sequence[str]]) -> None:
    """Aligned columns, the first row being the header."""
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for number, row in enumerate(table):
        click.secho("  ".join(map(str.ljust, row, widths)).rstrip(), bold=number == 0 or None)


def _print_edges(result: Result) -> None:
    links, edges = result.manifest["links"], _read(result, EDGES, TOP_EDGES)
    if links:
        click.echo(f"\nLinks selected: {links:,}. The top edges:")
    else:
        click.echo("\nNo link was selected: the data support none. The best candidates, most likely wrong:")
    for edge in edges:
        edge |= {name: f"{float(text):.3g}" for name, text in list(edge.items())[2:]}
    print_table([list(edge) for edge in edges[:1]] + [list(edge.values()) for edge in edges])


def _print_scores(result: Result) -> None:
    groups: dict[tuple[str, ...], dict[str, str]] = {}
    for row in _read(result, "summary.tsv"):
        text = rounded(float(row["mean"])) + (f" ± {rounded(float(row['margin']))}" if row["margin"] else "")
        text += f" (chance {float(row['chance']):.3f})" if row["chance"] and result.manifest["answer"] else ""
        groups.setdefault((row["data"], row["method"], row["prior"]), {})[row["measure"]] = text
    if groups:
        measures = result.manifest["headline"][:MOST_MEASURES]
        rows = [[*group, *(scores.get(name, "") for name in measures)] for group, scores in groups.items()]
        click.echo()
        print_table([["data", "method", "prior", *measures], *rows[:MOST_ROWS]])
        if len(rows) > MOST_ROWS:
            click.echo(f"… and {len(rows) - MOST_ROWS:,} more rows in summary.tsv")


def _read(result: Result, name: str, most: int | None = None) -> list[dict[str, str]]:
    with (result.folder / name).open(encoding="utf-8", newline="") as file:
        rows = islice(csv.DictReader(file, delimiter="\t"), most)
        return [{column: unguarded(text) for column, text in row.items()} for row in rows]
