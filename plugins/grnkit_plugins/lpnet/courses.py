"""Arrange time courses so that each reading has inputs that could explain it."""

import numpy as np

from grnkit import Floats, mean_present

# Of two times, the first is a common start if it holds less than this share of the experiments' variance.
COMMON_START_BELOW = 0.4


def arranged(x: Floats) -> tuple[Floats, list[str]]:
    """The node × experiment × time readings to fit, and notes on what was changed."""
    if x.shape[2] == 2 and _has_common_start(x):
        return x[:, :, 1:], ["The experiments start alike, so their second time was fitted as steady states."]
    # With no inputs, an active reading after a gap would force a baseline that displaces the true parents.
    unread = np.asarray(np.isnan(x).all(axis=0))
    if not (unread[:, :-1] & ~unread[:, 1:]).any():
        return x, []
    packed = np.take_along_axis(x, np.argsort(unread, axis=1, kind="stable")[None], axis=2)
    return packed, ["Where a time course skips a time, its next reading takes the one before as input."]


def _has_common_start(x: Floats) -> bool:
    first, last = (mean_present((each - mean_present(each)[:, None]) ** 2) for each in x.transpose(2, 0, 1))
    first = np.nan_to_num(first)
    varies = first + last > 0
    return bool(varies.any() and (first[varies] / (first + last)[varies]).mean() < COMMON_START_BELOW)
