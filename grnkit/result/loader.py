"""Reading a result folder."""

import json
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grnkit.errors import InputError
from grnkit.io.cells import unguarded
from grnkit.model.network import Network
from grnkit.result.storage import decode_network

if TYPE_CHECKING:
    import pandas

FORMAT = 1
MANIFEST, EDGES = "manifest.json", "edges.tsv"
TEXT_COLUMNS = (
    *("network", "data", "dataset", "prior", "method", "seed", "status", "error"),
    *("regulator", "target", "curve", "measure"),
)


class NotAResultError(InputError):
    """A folder has no manifest of ours."""


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        version = int(manifest["grnkit_format"])
    except (OSError, ValueError, TypeError, KeyError):
        raise NotAResultError(
            f"{folder} has no readable {MANIFEST}. Give the --out folder of a finished `run` or `infer`."
        ) from None
    if version > FORMAT:
        raise InputError(
            f"{folder} has format {version}, and this grnkit reads up to {FORMAT}. Upgrade grnkit."
        )
    return manifest


def network_file(task: int) -> str:
    return f"networks/{task}.npz"


class Result:
    """A finished run. Its tables are pandas data frames, read when first asked for."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.manifest = read_manifest(self.folder)

    @property
    def failed(self) -> int:
        """The number of failed tasks."""
        return int(self.manifest["failed"])

    @cached_property
    def scores(self) -> "pandas.DataFrame":
        """A row for each task."""
        return self._table("scores.tsv", "")

    @cached_property
    def summary(self) -> "pandas.DataFrame":
        """The headline scores' means and 95% intervals."""
        return self._table("summary.tsv", "")

    @cached_property
    def curves(self) -> "pandas.DataFrame":
        """A row for each point of each task's curves."""
        return self._table("curves.tsv", "Add `save: [curves]` to the recipe and run it again.")

    @cached_property
    def edges(self) -> "pandas.DataFrame":
        return self._table(EDGES, "Only a run of one network has it. Use `network(task).to_frame()`.")

    def network(self, task: int | None = None) -> Network:
        """The network of a row of `scores`. A run of one network needs no `task`."""
        task = self.manifest["answer"] if task is None else task
        if task is None:
            raise InputError(f"{self.folder} has no single network. Name a `task` from scores.tsv.")
        advice = "Networks are kept for the tasks that succeed, if the recipe has `save: [networks]`."
        return decode_network(self._file(network_file(task), advice).read_bytes())

    def _file(self, name: str, advice: str) -> Path:
        if name not in self.manifest["files"]:
            raise InputError(f"{self.folder} has no {name}. {advice}")
        return self.folder / name

    def _table(self, name: str, advice: str) -> "pandas.DataFrame":
        import pandas

        table = pandas.read_csv(
            self._file(name, advice),
            sep="\t",
            dtype=dict.fromkeys(TEXT_COLUMNS, str) | dict.fromkeys(("score", "weight"), float),
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
        for column in table.select_dtypes(exclude=["number", "bool"]):
            table[column] = table[column].map(lambda cell: unguarded(cell) if isinstance(cell, str) else cell)
        return table.rename(columns=unguarded)

    def __repr__(self) -> str:
        return f"Result {self.manifest['title']}: {self.manifest['tasks']:,} tasks, {self.failed:,} failed"


def load_result(folder: str | Path) -> Result:
    """Open the `--out` folder of `grnkit run` or `grnkit infer`."""
    return Result(folder)
