"""What the baseline methods share. It is not a plugin itself."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from pydantic import Field

from grnkit import Floats, InferenceError, Ints, Method, Network, check_size, mean_present

MOST_PAIRS = 50_000_000


def check_pairs(genes: int, regulators: int, advice: str) -> None:
    pairs = genes * regulators
    check_size("pairs of a regulator and a target", pairs, MOST_PAIRS, 50.0 * pairs, advice)


def standardised(values: Floats) -> Floats:
    """Rows of mean 0 and variance 1. Missing values and constant rows become 0."""
    mean = mean_present(values)[:, None]
    spread = np.sqrt(mean_present((values - mean) ** 2))[:, None]
    return np.nan_to_num((values - mean) / np.where(spread > 1e-12 * np.abs(mean), spread, np.inf))


def chance_level(genes: int) -> float:
    """The size of normal deviate that noise passes in one of a regulator's targets, on average."""
    return NormalDist().inv_cdf(1 - 0.5 / genes)


class Baseline(Method):
    """A method that scores each pair, and selects those that pass a threshold."""

    uses_prior = False
    takes_missing = True

    links: int | None = Field(None, ge=1)
    """Select this many of the best links, and any tied with the last, in place of the method's rule."""

    def network(
        self,
        genes: Sequence[str],
        regulators: Ints,
        scores: Floats,
        signs: Floats | None,
        threshold: float | Floats,
        notes: Sequence[str] = (),
    ) -> Network:
        """Selected links weigh their signed score, and the diagonal is -1. `scores` is overwritten."""
        diagonal = regulators, np.arange(len(regulators))
        scores[diagonal] = 0
        if not scores.any():
            raise InferenceError(f"The method {self.name} scores every pair 0: nothing tells them apart.")
        if self.links:
            place = max(scores.size - self.links, 0)
            threshold = float(np.partition(scores, place, axis=None)[place])
        weights = np.where(scores >= threshold, scores, 0.0)
        if not weights.any():
            notes = [*notes, "No link passes the threshold. The ranking stands; `links` selects its top."]
        if signs is not None:
            np.negative(weights, out=weights, where=(signs < 0) & (weights > 0))
        weights[diagonal] = -1
        weights.flags.writeable = scores.flags.writeable = False  # Spares the network a copy of each.
        return Network(
            genes,
            weights,
            scores,
            regulators=[genes[row] for row in regulators],
            signed=signs is not None,
            details={"threshold": float(np.median(threshold))},
            notes=notes,
        )
