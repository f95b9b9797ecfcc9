"""Choosing a level of the path without the truth. Each function gives a number of events."""

from math import log

import numpy as np

from grnkit import InputError, progress, thread_map
from grnkit_plugins.convex.path import ConvexPath

CANDIDATES = 25


def by_information(path: ConvexPath) -> int:
    """The level of least BIC, corrected for small samples so that a saturated fit cannot win.

    Each weight is estimated from one row's experiments, so their number sets its price.
    """
    targets, experiments = len(path.problem.targets), path.problem.Y.shape[1]
    weights = path.links + targets
    complexity = log(experiments) * weights / np.maximum(targets * experiments - weights - 1, 1e-9)
    return int((np.log(path.misfit + path.rounding) + complexity).argmin())


def by_leaving_out(path: ConvexPath) -> int:
    """The level whose penalty gives the least ‖A y + p‖² on experiments left out one at a time."""
    problem = path.problem
    _, Y, P, _, targets = problem
    leverage = np.einsum("eg,ge->e", np.linalg.pinv(P[targets]), P[targets])
    spanned = np.flatnonzero(leverage < 1 - 1e-8)
    if not len(spanned):
        raise InputError(
            "No experiment's perturbation is a combination of the others', so none can be predicted when "
            "left out. Add replicates or double perturbations, or use `criterion: bic`."
        )
    levels = np.unique(np.geomspace(1, len(path.links), CANDIDATES).round().astype(int) - 1).tolist()
    penalties = [path.inside(events) for events in levels]
    with progress("Leaving out experiments", len(spanned)) as advance:

        def errors(experiment: int) -> list[float]:
            rest = problem.without(experiment)
            fold = ConvexPath(rest, rest.Y @ rest.Y.T, path.floor)
            fits = (fold.weights_after(int((fold.penalty >= at).sum()), at) for at in penalties)
            squares = [float(np.sum((A @ Y[:, experiment] + P[:, experiment]) ** 2)) for A in fits]
            advance(1)
            return squares

        return int(levels[np.sum(thread_map(errors, spanned.tolist()), axis=0).argmin()])
