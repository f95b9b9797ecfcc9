"""The method `bayes`."""

import numpy as np
from pydantic import Field

from grnkit import Dataset, Method, Network, Prior, hookimpl, thread_map


class Bayes(Method):
    """The posterior probability of each link in a sparse linear network."""

    name = "bayes"
    takes_missing = True

    fdr: float = Field(0.1, gt=0, lt=1)
    """The expected share of false links among those selected."""

    def infer(self, data, prior=None, rng=None):
        from grnkit_plugins.bayes import trust
        from grnkit_plugins.bayes.chain import Chain
        from grnkit_plugins.bayes.problem import Problem
        from grnkit_plugins.bayes.tune import T

        prior = self.prepare(data, prior)
        rng = rng or np.random.default_rng(0)
        targets = {p.target for s in data.samples for p in s.perturbations}
        allowed = np.array([g in targets for g in data.genes])
        if len(allowed) <= 1000 and (T.allreg or any(data.obstacle(s) for s in data.samples)):
            allowed[:] = True
        p = Problem(data, allowed)
        bands = [] if prior is None else [trust.bands(part, p) for part in prior.parts or [prior]]
        chains = [Chain(p, bands, np.random.default_rng(s)) for s in rng.integers(2**63, size=T.chains)]
        T.last = chains
        probability, weight = np.mean(thread_map(Chain.run, chains), axis=0, dtype=float)
        R = p.regulators
        slope = p.unit * (np.maximum(p.centre * p.unit, 1e-9) ** (1 / p.power - 1) if p.rooted else 1)
        weight *= slope[:, None] / slope[:R] / np.maximum(probability, 1e-30)
        probability = np.minimum(probability, 1)
        ranked = np.sort(probability.ravel())[::-1]
        count = int((np.cumsum(1 - ranked) <= self.fdr * np.arange(1, len(ranked) + 1)).sum())
        weight *= probability >= (ranked[count - 1] if count else 2)
        weight[np.arange(R), np.arange(R)] = -1
        back, columns = np.argsort(p.order), np.argsort(p.order[:R])
        return Network(data.genes, weight[back][:, columns], probability[back][:, columns], regulators=[data.genes[g] for g in np.sort(p.order[:R])])


@hookimpl
def grnkit_methods() -> list[type[Method]]:
    return [Bayes]
