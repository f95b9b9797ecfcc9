"""Fit a `Response`: the network says which links exist, and the data how strong they are.

Each gene is regressed on its regulators. Their measured changes are mostly noise, which would pull
the slopes to zero, so the regressors are the model's own predictions, plus whatever stands clear of
the noise around them. A few rounds of this are two-stage least squares with the design as instrument.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from grnkit.errors import InputError, listing
from grnkit.model.arrays import Floats, Ints, positions
from grnkit.model.dataset import Dataset
from grnkit.model.network import Network
from grnkit.model.response import DIRECTIONS, Pushes, Response
from grnkit.model.scales import RELATIVE_SCALES, median_present

MOST_REGULATORS = 20
_ROUNDS = 3
_CLEAR = 3.0  # In standard deviations of the noise.
_HEADROOM = 1.0
_RIDGE = 1.0
_VALUES_PER_BATCH = 500_000


def fit(network: Network, data: Dataset) -> Response:
    Y, pushes, baseline = _observations(network, data)
    response = _unlinked(network, data, Y, pushes, baseline)
    controls = max(sum(sample.control and sample.time is None for sample in data.samples), 1)
    # A gene with no links, and never perturbed, is predicted not to change.
    rows = np.union1d(np.union1d(response.target, response.regulator), pushes.gene)
    predicted = np.zeros(Y.shape)
    for round_ in range(_ROUNDS):
        chosen = rows if round_ else np.arange(len(Y))
        residual = Y[chosen] - predicted[chosen]
        centre = np.nan_to_num(median_present(residual))
        noise = np.zeros(len(Y))
        noise[chosen] = 1.4826 * np.nan_to_num(median_present(np.abs(residual - centre[:, None])))
        if data.scale not in RELATIVE_SCALES and not round_:
            # Most samples leave a gene alone, so they say more of its baseline than a few controls do.
            doubt = _CLEAR * noise / np.sqrt(controls)
            shift = np.clip(centre, np.maximum(-doubt, 0.9 * response.floor), doubt)
            Y -= shift[:, None]
            response = replace(
                response,
                baseline=baseline + shift,
                floor=response.floor - shift,
                ceiling=np.maximum(response.ceiling - shift, 0),
            )
        sources = np.unique(response.regulator)
        predicted[sources] += _clear_of_noise(Y[sources] - predicted[sources], noise[sources, None])
        response, predicted = _calmed(_regressed(response, Y, predicted, noise, pushes), pushes)
    return response


def _observations(network: Network, data: Dataset) -> tuple[Floats, Pushes, Floats]:
    """Changes, what caused them and the baseline, in the network's gene order."""
    rows = positions(network.genes, data.genes)
    if (rows < 0).any():
        absent = listing(network.genes[row] for row in np.flatnonzero(rows < 0))
        raise InputError(f"The data lack these genes of the network: {absent}. Pass the data it came from.")
    inside = {data.genes[row] for row in rows}
    used = [k for k in data.targeted if all(each.target in inside for each in data.samples[k].perturbations)]
    if not used:
        raise InputError(
            " ".join(["A prediction needs steady states that perturb measured genes.", *data.left_out()])
        )
    pushes = Pushes.of([data.samples[k].perturbations for k in used], [data.genes[row] for row in rows])
    return data.deviations(used)[rows], pushes, np.nan_to_num(data.baseline()[rows])


def _unlinked(network: Network, data: Dataset, Y: Floats, pushes: Pushes, baseline: Floats) -> Response:
    """The model before any regression: slopes of 0, and each kind of perturbation as strong as is typical."""
    regulator, target, _, _ = network.edges(0)
    order = np.argsort(target, kind="stable")
    order = order[np.arange(len(order)) - np.searchsorted(target[order], target[order]) < MOST_REGULATORS]
    absolute = data.scale == "linear" and (baseline >= 0).all() and baseline.any()
    unit = np.maximum(baseline, 1e-9 * baseline.max()) if absolute else np.ones(len(Y))
    seen = Y[pushes.gene, pushes.experiment] / (DIRECTIONS[pushes.kind] * pushes.size * unit[pushes.gene])
    by_kind = median_present(np.where(pushes.kind == np.arange(len(DIRECTIONS))[:, None], seen, np.nan))
    if np.isnan(by_kind).all() and not absolute:
        raise InputError("A prediction needs the change of a perturbed gene itself, and all are missing.")
    by_kind[np.isnan(by_kind)] = 1.0 if absolute else np.nanmean(by_kind)
    ((usual, _),) = Counter(sorted(zip(pushes.kind, pushes.size, strict=True))).most_common(1)
    unbounded = np.full(len(Y), np.inf)
    return Response(
        baseline=baseline,
        target=target[order],
        regulator=regulator[order],
        slope=np.zeros(len(order)),
        effect=(DIRECTIONS * by_kind)[:, None] * unit,
        floor=-unit if absolute else -unbounded,
        ceiling=_HEADROOM * np.nanmax(Y, axis=1, initial=0.0) if absolute else unbounded,
        knockout_kept=np.array(float(data.scale == "change")),
        usual=np.array(usual, dtype=float),
    )


def _clear_of_noise(values: Floats, noise: Floats) -> Floats:
    """Values well above the noise as they are, those within it as 0, and a smooth step between."""
    values = np.nan_to_num(values)
    ratio = np.minimum(np.abs(values) / np.maximum(_CLEAR * noise, 1e-100), 100) ** 6
    return np.asarray(values * ratio / (1 + ratio))


def _regressed(response: Response, Y: Floats, X: Floats, noise: Floats, pushes: Pushes) -> Response:
    """New slopes and effects, by a ridge regression of each gene on its regulators' X and its own pushes."""
    kinds = len(DIRECTIONS)
    _, kept = response.direct(pushes)
    reach = np.maximum(np.nanmax(np.abs(Y), axis=1, initial=0.0), 1e-100)
    degrees = np.bincount(response.target, minlength=len(Y))
    first = np.cumsum(degrees) - degrees
    slope, effect = response.slope.copy(), response.effect.copy()
    for degree, rows in _batches(degrees, np.union1d(response.target, pushes.gene), pushes.count):
        links = first[rows, None] + np.arange(degree)
        sources = response.regulator[links]
        # In units of each gene's largest change, so that one penalty suits all genes and any scale.
        design = np.zeros((len(rows), degree + kinds, pushes.count))
        design[:, :degree] = X[sources] / reach[sources, None]
        hit = np.flatnonzero(np.isin(pushes.gene, rows))
        row, column = np.searchsorted(rows, pushes.gene[hit]), pushes.experiment[hit]
        design[row, :degree, column] *= kept[hit, None]
        design[row, degree + pushes.kind[hit], column] = pushes.size[hit]
        y = Y[rows] / reach[rows, None]
        design *= ~np.isnan(y)[:, None]
        expected = np.hstack([np.zeros(links.shape), effect[:, rows].T / reach[rows, None]])
        penalty = ((noise / reach)[rows, None] ** 2 * _RIDGE + 1e-10) * ([degree] * degree + [1] * kinds)
        gram = design @ design.transpose(0, 2, 1) + penalty[:, None] * np.eye(degree + kinds)
        moment = design @ np.nan_to_num(y)[..., None] + (penalty * expected)[..., None]
        solved = np.linalg.solve(gram, moment)[..., 0] * reach[rows, None]
        slope[links], effect[:, rows] = solved[:, :degree] / reach[sources], solved[:, degree:].T
    return replace(response, slope=slope, effect=effect)


def _batches(degrees: Ints, rows: Ints, samples: int) -> list[tuple[int, Ints]]:
    """Rows with the same number of regulators, few enough to solve at once in little memory."""
    batches = []
    for degree in np.unique(degrees[rows]).tolist():
        alike = rows[degrees[rows] == degree]
        size = 1 + _VALUES_PER_BATCH // ((degree + len(DIRECTIONS)) * samples)
        batches += [(degree, alike[start : start + size]) for start in range(0, len(alike), size)]
    return batches


def _calmed(response: Response, pushes: Pushes) -> tuple[Response, Floats]:
    """The model, with its links weakened until every experiment settles, and its predictions."""
    while (predicted := response.settle(pushes, tolerance=1e-4)) is None:
        response = replace(response, slope=0.8 * response.slope)
    return response, predicted
