"""How near the automatic level of `convex` comes to the best level of its path, on simulated data."""

import numpy as np

from grnkit import Trial
from grnkit_plugins.convex import UNDECIDED, Convex
from grnkit_plugins.linear import Linear
from grnkit_plugins.nonlinear import Nonlinear
from grnkit_plugins.random_network import RandomNetwork
from grnkit_plugins.ranking import Ranking
from harness import print_table

NETWORKS = 20
CASES = [
    ("Linear, SNR 3", Linear(snr=3), 10),
    ("Linear, SNR 3", Linear(snr=3), 46),
    ("Linear, SNR 0.4", Linear(), 46),
    ("Nonlinear knockouts", Nonlinear(kind="knockout"), 46),
    ("Nonlinear knockdowns", Nonlinear(), 46),
    ("Noise alone", Linear(snr=1e-4), 46),
]


def measure(simulator, links, rng):
    data = simulator.generate(RandomNetwork(links=links).build(rng=rng), rng)
    network = Convex().infer(data)
    levels = [network, *(network.path.at(links=count) for count in range(2, 380, 2))]
    chosen, *others = (Ranking().evaluate(Trial(level, data.truth))["mcc"] for level in levels)
    return network.link_count, chosen, max(chosen, *others), UNDECIDED in network.notes


def row(name, simulator, links):
    runs = [measure(simulator, links, np.random.default_rng(seed)) for seed in range(NETWORKS)]
    selected, chosen, best, guessed = np.mean(runs, axis=0)
    return name, links, f"{selected:.0f}", f"{chosen:.2f}", f"{best:.2f}", f"{guessed:.0%}"


if __name__ == "__main__":
    header = ["Data", "True links", "Selected", "MCC", "MCC of the best level", "Called a guess"]
    print_table(header, (row(*case) for case in CASES))
