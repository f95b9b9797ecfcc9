"""The baseline method `zscore`."""

import numpy as np
from pydantic import Field

from grnkit import Dataset, InputError, Method, Network, Prior, hookimpl
from grnkit_plugins.baselines import Baseline, chance_level, check_pairs, standardised


class Zscore(Baseline):
    """How far each gene strays from its usual level when a regulator is perturbed.

    Each gene's changes are standardised over the perturbed and control steady states, giving Z.
    The score of `[target i, regulator j]` is |Σ Z(i,k) P(j,k)| / ‖P(j,:)‖, which for one
    experiment a gene is the plain z-score. It cannot tell direct effects from indirect ones.
    Prill et al. 2010, PLoS ONE 5:e9202.
    """

    name = "zscore"
    needs_targets = True

    threshold: float | None = Field(None, gt=0)
    """Select scores from this up. By default, what noise reaches once a regulator: 2.58 for 100 genes."""

    def check(self, data: Dataset) -> None:
        super().check(data)
        if (count := len(data.targeted) + len(_controls(data))) < 3:
            raise InputError(f"A z-score needs 3 steady states to measure a spread; the data have {count}.")
        targets = {each.target for k in data.targeted for each in data.samples[k].perturbations}
        check_pairs(len(data.genes), len(targets), "Keep only the genes that vary.")

    def infer(
        self, data: Dataset, prior: Prior | None = None, rng: np.random.Generator | None = None
    ) -> Network:
        self.prepare(data, prior)
        Y, P = data.changes()
        regulators = np.flatnonzero(P.any(axis=1))
        P = P[regulators]
        Z = standardised(np.hstack([Y, data.deviations(_controls(data))]))[:, : Y.shape[1]]
        missing = np.isnan(Y)
        squares = ~missing @ (P**2).T if missing.any() else (P**2).sum(axis=1)
        z = Z @ P.T / np.sqrt(np.where(squares > 0, squares, 1))
        threshold = self.threshold or chance_level(len(data.genes))
        return self.network(data.genes, regulators, np.abs(z), z, threshold, data.left_out())


def _controls(data: Dataset) -> list[int]:
    return [k for k, sample in enumerate(data.samples) if sample.control and sample.time is None]


@hookimpl
def grnkit_methods() -> list[type[Method]]:
    return [Zscore]
