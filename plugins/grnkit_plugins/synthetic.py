"""The prior source `synthetic`."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from grnkit import InputError, Network, Prior, PriorSource, check_size, hookimpl

MOST_GENES = 5_000
MARKED_MEAN, UNMARKED_MEAN, UNMARKED_SHAPE = 0.85, 0.4, 4


class Synthetic(PriorSource):
    """An undirected prior of known accuracy, drawn from the true network.

    A share `accuracy` of the linked pairs is marked, and a share 1 - `accuracy` of the others.
    Marked pairs draw confidences of mean 0.85 and the rest of mean 0.4, whatever the truth.
    Studham et al. 2014, Bioinformatics 30:i130.
    """

    name = "synthetic"

    accuracy: float = Field(default=0.9, ge=0, le=1)
    """1 marks just the true links, 0.5 says nothing, and below 0.5 the prior is inverted."""

    @property
    def needs_truth(self) -> bool:
        return True

    def load(
        self, genes: Sequence[str], truth: Network | None = None, rng: np.random.Generator | None = None
    ) -> Prior:
        if truth is None:
            raise InputError("A synthetic prior is drawn from the true network, and these data have none.")
        size = len(genes)
        check_size("genes", size, MOST_GENES, 100.0 * size**2, "A synthetic prior rates every pair of genes.")
        rng = rng or np.random.default_rng(0)
        present = truth.aligned(genes).weights != 0
        pairs = np.tri(size, k=-1, dtype=bool)
        linked = (present | present.T)[pairs]
        marked = np.zeros(len(linked), dtype=bool)
        for group, share in ((linked, self.accuracy), (~linked, 1 - self.accuracy)):
            members = np.flatnonzero(group)
            # Rounding at random keeps the expected share exact in small networks.
            marked[rng.permutation(members)[: int(share * len(members) + rng.random())]] = True
        high = 1 - rng.exponential(1 - MARKED_MEAN, len(marked))
        low = rng.gamma(UNMARKED_SHAPE, UNMARKED_MEAN / UNMARKED_SHAPE, len(marked))
        confidence = np.zeros((size, size))
        confidence[pairs] = np.where(marked, high, low).clip(0, 1)
        return Prior(genes, confidence + confidence.T, name=f"synthetic {self.accuracy:.0%}")


@hookimpl
def grnkit_prior_sources() -> list[type[PriorSource]]:
    return [Synthetic]
