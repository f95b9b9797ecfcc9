"""The method `bayes`."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from grnkit import (
    Bools,
    Dataset,
    InferenceError,
    InputError,
    Method,
    Network,
    Prior,
    check_size,
    hookimpl,
    listing,
    positions,
)

MOST_REGULATORS = 3_000
MOST_PAIRS = 20_000_000
MOST_VALUES = 20_000_000
OPEN_GENES = 1_000
"""Up to this many genes, time series and unknown targets make every gene a candidate regulator."""


class Bayes(Method):
    """The posterior probability of each link in a sparse network, by Gibbs sampling.

    True changes follow x = B x + push + slack and are measured with noise; in a time series, B acts
    after a delay. B is `[target, regulator]`. Hubs, noise, nonlinearity and the worth of each prior
    are learned with the links. Scores are probabilities, and weights are B with -1 on the diagonal.
    """

    name = "bayes"
    takes_missing = True

    fdr: float = Field(default=0.1, gt=0, lt=1)
    """The expected share of false links among those selected."""
    regulators: tuple[str, ...] = ()
    """Only these genes may regulate. By default the perturbed genes, or all for time series and unknown
    targets. Names that were not measured are reported and skipped."""
    chains: int = Field(default=4, ge=2, le=64)
    """How many chains to start with. As many again are added, up to twice, while they disagree."""
    sweeps: int | None = Field(default=None, ge=20, le=100_000)
    """How many times each chain redraws every gene's regulators. By default 60, and more for few genes."""

    def check(self, data: Dataset) -> None:
        super().check(data)
        if len(data.samples) < 3:
            raise InputError(f"The method bayes needs 3 samples, and the data have {len(data.samples)}.")
        count = int(self._candidates(data).sum())
        # A time point is kept once for each delay.
        values = len(data.genes) * sum(1 if sample.time is None else 3 for sample in data.samples)
        pairs = count * len(data.genes)
        advice = "List the genes that may regulate in the option `regulators`."
        check_size("candidate regulators", count, MOST_REGULATORS, 150.0 * pairs, advice)
        check_size("pairs of a regulator and a target", pairs, MOST_PAIRS, 150.0 * pairs, advice)
        check_size(
            "values (a time point counts as 3)",
            values,
            MOST_VALUES,
            200.0 * values,
            "Keep fewer genes, or pool replicates.",
        )

    def _candidates(self, data: Dataset) -> Bools:
        allowed = np.zeros(len(data.genes), dtype=bool)
        if self.regulators:
            allowed[data.rows_of(self.regulators, "The option `regulators`")] = True
            return allowed
        targets = {each.target for sample in data.samples for each in sample.perturbations}
        allowed[:] = [gene in targets for gene in data.genes]
        untargeted = any(map(data.obstacle, data.samples))
        return allowed | (not allowed.any() or (untargeted and len(allowed) <= OPEN_GENES))

    def infer(
        self, data: Dataset, prior: Prior | None = None, rng: np.random.Generator | None = None
    ) -> Network:
        from grnkit_plugins.bayes import findings
        from grnkit_plugins.bayes.chain import Problem
        from grnkit_plugins.bayes.measurements import Measurements
        from grnkit_plugins.bayes.posterior import sample, select

        prior = self.prepare(data, prior)
        priors = () if prior is None else prior.parts or (prior,)
        allowed = self._candidates(data)
        measured = Measurements(data, allowed)
        if not measured.varies.any():
            raise InferenceError("No gene differs between the experiments, so there is nothing to fit.")
        problem = Problem(measured, priors)
        sweeps = self.sweeps or min(max(3_000 // len(data.genes), 60), 200)
        posterior = sample(problem, self.chains, sweeps, rng or np.random.default_rng(0))

        selected = select(posterior.probability, self.fdr)
        weights = measured.in_data_units(posterior.slope) * selected
        np.fill_diagonal(weights[: measured.regulators], -1)
        prior_notes, trust = findings.on_priors(priors, problem.classes, posterior.trust)
        cells = np.ix_(np.argsort(measured.order), np.argsort(measured.order[: measured.regulators]))
        return Network(
            data.genes,
            weights[cells],
            posterior.probability[cells],
            regulators=[data.genes[row] for row in np.flatnonzero(allowed)],
            details={"chains": posterior.chains, "disagreement": posterior.disagreement, **trust},
            notes=[
                *findings.on_selection(posterior.probability, selected, self.fdr),
                *findings.on_chains(posterior),
                *prior_notes,
                *self._on_regulators(data, allowed),
            ],
        )

    def _on_regulators(self, data: Dataset, allowed: Bools) -> Iterator[str]:
        rows = positions(self.regulators, data.genes)
        if absent := [name for name, row in zip(self.regulators, rows, strict=True) if row < 0]:
            yield f"These `regulators` were not measured: {listing(absent)}."
        if not (self.regulators or allowed.all()):
            yield (
                f"The regulators are the {allowed.sum():,} perturbed genes, so a link may pass through "
                "a gene that was not perturbed. The option `regulators` can add others."
            )


@hookimpl
def grnkit_methods() -> list[type[Method]]:
    return [Bayes]
