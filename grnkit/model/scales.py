"""The scales that values come on, and how each is made additive."""

from typing import Literal, TypeAlias, get_args

import numpy as np

from grnkit.errors import InputError
from grnkit.model.arrays import Floats

Scale: TypeAlias = Literal["counts", "linear", "log", "fold-change", "log-fold-change", "change"]
SCALES: tuple[Scale, ...] = get_args(Scale)
RELATIVE_SCALES: tuple[Scale, ...] = ("fold-change", "log-fold-change", "change")


def additive(values: Floats, scale: Scale) -> Floats:
    """Counts become log2 of normalised counts, fold changes their log2; the rest stay."""
    if scale == "counts":
        if (values < 0).any():
            raise InputError("The scale is 'counts', but some values are negative.")
        levels = np.log2(values / _size_factors(values) + 1)
    elif scale == "fold-change":
        if (values <= 0).any():
            raise InputError("The scale is 'fold-change', but some values are not positive.")
        levels = np.log2(values)
    else:
        return values
    levels.flags.writeable = False
    return levels


def _size_factors(counts: Floats) -> Floats:
    """Each sample's median ratio to the genes' geometric means, which a few changed genes cannot move."""
    logs = np.log(np.where(counts > 0, counts, np.nan))
    depth = median_present((logs - mean_present(logs)[:, None]).T)
    return np.exp(np.nan_to_num(depth))


def mean_present(values: Floats) -> Floats:
    """Each row's mean, or NaN where it has no value."""
    counts = (~np.isnan(values)).sum(axis=1)
    return np.asarray(np.nansum(values, axis=1) / np.where(counts, counts, np.nan))


def median_present(values: Floats) -> Floats:
    """Each row's median, or NaN where it has no value."""
    if not values.size:
        return np.full(len(values), np.nan)
    # Sorting puts NaN last, and is many times faster than `nanmedian`.
    ordered, counts, rows = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1), np.arange(len(values))
    return np.asarray((ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2)
