"""The prior source `edges`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from grnkit import InputError, Network, Prior, PriorSource, hookimpl


class Edges(PriorSource):
    """A directed prior from an edge list, an adjacency matrix, SIF, .eda or a KEGG pathway (KGML).

    Links keep their signs. A link with no confidence gets 1. Genes that the file does not name are unknown.
    """

    name = "edges"

    path: Path
    """The file. An edge list with no header has the regulator, the target, and then a confidence or sign."""
    aliases: tuple[Path, ...] = ()
    """Files that map its names to the data's: STRING's info or aliases, or any two-column table."""
    directed: bool = True
    """If false, every link holds both ways."""
    column: str | None = None
    """The column of confidences, if it is not found by its name."""
    rescale: Literal["max", "rank"] | None = None
    """For values that do not lie between 0 and 1: divide them by the highest, or use their ranks."""
    regulators_in: Literal["rows", "columns"] | None = None
    """Where a matrix has its regulators. By default as its corner cell says, else on a much shorter side,
    else in rows."""

    @classmethod
    def claims(cls, path: Path) -> int:
        return int(path.is_file())

    def load(
        self, genes: Sequence[str], truth: Network | None = None, rng: np.random.Generator | None = None
    ) -> Prior:
        from grnkit.io.edge_lists import read_pairs

        pairs = read_pairs(self.path, regulators_in=self.regulators_in, column=self.column, genes=genes)
        matches = pairs.match(genes, self.aliases, "The prior")
        highest = pairs.values.max(initial=0)
        if self.rescale == "max":
            pairs.rescale(lambda values: values / (highest or 1))
        elif self.rescale == "rank":
            ascending = np.sort(pairs.values[pairs.values > 0])
            pairs.rescale(lambda values: np.searchsorted(ascending, values, "right") / (len(ascending) or 1))
        elif highest > 1:
            raise InputError(
                f"{self.path} has values up to {highest:g}, but confidences lie between 0 and 1. "
                "Set the prior's option rescale to max or rank (--prior-option rescale=max)."
            )
        if not self.directed:
            pairs.undirect()
        return pairs.prior(matches, self.path.name)


@hookimpl
def grnkit_prior_sources() -> list[type[PriorSource]]:
    return [Edges]
