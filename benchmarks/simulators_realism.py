"""The simulator `nonlinear` beside GeneNetWeaver's own data, on the same signed networks and designs.

With `--figure FILE` it also draws the comparison.
"""

import argparse

import numpy as np

from grnkit import Trial, resources
from grnkit_plugins.convex import Convex
from grnkit_plugins.gnw import Gnw
from grnkit_plugins.nonlinear import Nonlinear
from grnkit_plugins.ranking import Ranking
from grnkit_plugins.zscore import Zscore
from harness import DATA, print_table

SOURCES = ("GeneNetWeaver", "nonlinear")
CASES = {
    "20 genes, single": ("paper", "single20"),
    "20 genes, double": ("paper", "double20"),
    "20 genes, double-twice": ("paper", "double40"),
    "100 genes, knockouts": ("tuning", "knockouts"),
    "100 genes, knockdowns": ("tuning", "knockdowns"),
}


def paired(folder, kind):
    """For each network, GeneNetWeaver's dataset and ours."""
    replicates = (1,) if folder == "paper" else ()
    readers = Gnw(path=DATA / "gnw" / folder, kinds=(kind,), replicates=replicates).split()
    for seed, reader in enumerate(readers):
        theirs = reader.generate()
        # Only the 100-gene files have a noisy wild type.
        simulator = Nonlinear(pushes=theirs.changes().P, controls=int(folder == "tuning"))
        yield theirs, simulator.generate(theirs.truth, np.random.default_rng(seed))


def precision(method, data):
    return Ranking().evaluate(Trial(method.infer(data), data.truth))["average_precision"]


def summary(datasets, theirs):
    wild = np.concatenate([wild_type(data) for data in datasets])
    return (
        float(np.median([data.snr for data in datasets])) if theirs[0].snr else "",
        "{:.2f}, {:.2f}, {:.2f}".format(*np.quantile(wild, [0.1, 0.5, 0.9])),
        *(float(np.mean([precision(method, data) for data in datasets])) for method in (Zscore(), Convex())),
    )


def wild_type(data):
    """On a scale where the highest level is 1, as in the files that GeneNetWeaver normalised."""
    return data.baseline() / data.baseline().max()


def draw(results, path):
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(1, 4, figsize=(13, 3.3), layout="constrained")
    for source, datasets in zip(SOURCES, results["100 genes, knockouts"], strict=True):
        levels, spreads, effects = [], [], []
        for data in datasets:
            values = data.values[:, list(data.targeted)] / data.baseline().max()
            level = np.median(values, axis=1, keepdims=True)
            levels.append(level.ravel())
            spreads.append(1.4826 * np.median(np.abs(values - level), axis=1))
            links = (data.truth.weights != 0) & ~np.eye(len(values), dtype=bool)
            effects.append(((values - level) * -np.sign(data.truth.weights))[links])
        axes[0].hist(
            np.concatenate([wild_type(data) for data in datasets]), 20, histtype="step", label=source
        )
        axes[1].plot(np.concatenate(levels), np.concatenate(spreads), ".", markersize=2, alpha=0.6)
        axes[2].hist(np.concatenate(effects), np.linspace(-0.3, 1, 27), histtype="step")
        axes[3].plot([precision(Zscore(), data) for data in datasets], "o")
    labels = [
        ("wild-type level", "genes"),
        ("level", "noise (standard deviation)"),
        ("target's change on knockout, along the link's sign", "links"),
        ("network", "average precision of zscore"),
    ]
    for axis, (x, y) in zip(axes, labels, strict=True):
        axis.set(xlabel=x, ylabel=y)
        axis.spines[["top", "right"]].set_visible(False)
    axes[3].set(ylim=(0, 1), xticks=[])
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figure")
    figure_path = parser.parse_args().figure
    with resources(threads=1):
        results = {name: tuple(zip(*paired(*case), strict=True)) for name, case in CASES.items()}
        print_table(
            ["Data", "Source", "Median SNR", "Wild type: 10%, 50%, 90%", "AP, zscore", "AP, convex"],
            (
                (name, source, *summary(datasets, both[0]))
                for name, both in results.items()
                for source, datasets in zip(SOURCES, both, strict=True)
            ),
        )
        if figure_path:
            draw(results, figure_path)
