"""On and off states of a signalling network. Links are `[target, regulator]`, without a diagonal."""

import numpy as np
from numpy.typing import ArrayLike

from grnkit import Bools, Floats


def roots(links: Floats) -> Bools:
    return np.asarray(~links.any(axis=1))


def steady_states(links: Floats, silenced: Bools, unsigned: bool = False) -> Bools:
    """node × experiment. Roots are on, and so is a node with more activating than inhibiting parents on.

    Inside a cycle the signal spreads in waves, and a node keeps the state of the first wave to reach it.
    """
    import networkx

    votes = np.abs(np.sign(links)) if unsigned else np.sign(links)
    states = roots(links)[:, None] & ~silenced
    components = networkx.condensation(networkx.from_numpy_array(links.T, create_using=networkx.DiGraph))
    for component in networkx.topological_sort(components):
        nodes = list(components.nodes[component]["members"])
        waiting = ~silenced[nodes]
        parents = np.flatnonzero(votes[nodes].any(axis=0))
        ballots = votes[np.ix_(nodes, parents)]
        while (reached := waiting & (np.abs(ballots) @ states[parents] > 0)).any():
            states[nodes] |= reached & (ballots @ states[parents] > 0)
            waiting &= ~reached
    return states


def series_states(links: Floats, silenced: Bools) -> Bools:
    """node × experiment × time, from all off until the signal has run through the unperturbed network."""
    # The last column, with nothing silenced, sets the length.
    free = np.column_stack([~silenced, np.ones(len(links), dtype=bool)])
    always, senders = roots(links)[:, None], links.any(axis=0)
    states = [np.zeros(free.shape, dtype=bool), always & free]
    reached = np.zeros(len(links), dtype=bool)
    steps: set[bytes] = set()
    while True:
        before, now = states[-2][:, -1], states[-1][:, -1]
        reached |= before
        step = before.tobytes() + now.tobytes()
        if reached[senders].all() or not (senders & now & ~before).any() or step in steps:
            return np.stack(states, axis=2)[:, :-1]
        steps.add(step)
        states.append((always | (links @ states[-1] > 0)) & free)


def stretched(states: Bools, length: int, rng: np.random.Generator) -> Bools:
    """The series with random time points repeated or dropped, to reach this length."""
    natural = states.shape[2]
    if length >= natural:
        times = np.concatenate([np.arange(natural), rng.integers(natural, size=length - natural)])
    else:
        times = rng.choice(natural, length, replace=False)
    return states[:, :, np.sort(times)]


def observe(
    states: Bools,
    means: tuple[ArrayLike, ArrayLike],
    deviations: tuple[ArrayLike, ArrayLike],
    rng: np.random.Generator,
) -> Floats:
    """A normal draw for each state. Means and deviations are (active, inactive) pairs."""
    return np.asarray(rng.normal(np.where(states, *means), np.where(states, *deviations)))
