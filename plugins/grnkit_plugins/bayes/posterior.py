"""Run chains until their average is steady, and cut the ranking."""

from functools import partial
from typing import NamedTuple

import numpy as np

from grnkit import Bools, Floats, InferenceError, progress, thread_map
from grnkit_plugins.bayes.chain import Problem, run_chain

TOLERANCE = 0.02
"""Chains are added while their disagreement, divided by their number, is above this."""
MOST_BATCHES = 3


class Posterior(NamedTuple):
    """Matrices are genes × regulators, in the sampler's order and units."""

    probability: Floats
    slope: Floats
    """The mean, given that the link is there."""
    trust: Floats
    chains: int
    disagreement: float
    """The share of one chain's links that another would dispute."""

    @property
    def settled(self) -> bool:
        return self.disagreement / self.chains <= TOLERANCE


def sample(problem: Problem, chains: int, sweeps: int, rng: np.random.Generator) -> Posterior:
    total, slope = np.zeros((2, *problem.classes.of_pair.shape))
    squares, trusts = 0.0, []
    for batch in range(MOST_BATCHES):
        seeds = rng.integers(2**63, size=chains).tolist()
        with progress(
            "Sampling more, as chains disagree" if batch else "Sampling", chains * sweeps
        ) as advance:
            for chain in thread_map(partial(run_chain, problem, sweeps, advance=advance), seeds):
                total += chain.probability
                slope += chain.slope
                squares += float(np.square(chain.probability).sum(dtype=float))
                trusts.append(chain.trust)
        if not np.isfinite(squares + slope.sum()):
            raise InferenceError("The sampler diverged. Check the data for extreme values, and their scale.")
        count = len(trusts)
        variance = max(squares - np.vdot(total, total) / count, 0) / (count - 1)
        disagreement = float(variance / (squares / count + 1))
        mean_slope = slope / np.maximum(total, 1e-30)
        result = Posterior(
            np.minimum(total / count, 1), mean_slope, np.mean(trusts, axis=0), count, disagreement
        )
        if result.settled:
            break
    return result


def select(probability: Floats, fdr: float) -> Bools:
    """The longest top list whose mean chance of being false is within `fdr`. Ties stay together."""
    ranked = np.sort(probability[probability > 0])[::-1]
    within = np.cumsum(1 - ranked) <= fdr * np.arange(1, len(ranked) + 1)
    cuts = ranked[within & (np.diff(ranked, append=-1) < 0)]
    return np.asarray(probability >= cuts.min(initial=np.inf))
