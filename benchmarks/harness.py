"""What the benchmarks share: the public data's folder, timing, memory and tables."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

DATA = Path(os.environ.get("GRNKIT_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def seconds(job: Callable[[], object], budget: float = 1.0) -> float:
    """The median wall time of as many runs as fit in the budget, and at least one."""
    times: list[float] = []
    while not times or sum(times) < budget:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return median(times)


def isolated(function: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    """A function's result in a fresh process, and that process's peak memory in MB."""
    # A spawned child would inherit this process's peak; a child of the fork server does not.
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as pool:
        return pool.submit(_with_peak, function, *arguments).result()


def _with_peak(function: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    return function(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def command(*arguments: object) -> tuple[float, float]:
    """The wall time of a grnkit command, and the peak memory in MB of the largest of its processes."""
    return isolated(_command, list(map(str, arguments)))[0]


def _command(arguments: list[str]) -> tuple[float, float]:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "grnkit", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, printed row by row as the rows are measured."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(_cell, row)) + " |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)
