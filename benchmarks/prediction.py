"""Predictions of DREAM4's dual knockouts, and held-out scores on Kemmeren's yeast deletions."""

import logging

import numpy as np

from grnkit import Response, Trial
from grnkit_plugins.bayes import Bayes
from grnkit_plugins.convex import Convex
from grnkit_plugins.correlation import Correlation
from grnkit_plugins.gnw import Gnw
from grnkit_plugins.held_out import HeldOut
from grnkit_plugins.table import Table
from grnkit_plugins.trees import Trees
from grnkit_plugins.zscore import Zscore
from harness import DATA, print_table


def dual_errors(folder):
    """Each predictor's mean squared error in the noise-free levels of the genes that were not knocked out."""
    data = Gnw(path=folder, kinds=("knockouts", "knockdowns")).generate()
    pairs = np.loadtxt(folder / "dualknockouts_indexes.tsv", skiprows=1, dtype=int) - 1
    answers = np.loadtxt(folder / "nonoise_dualknockouts.tsv").T
    # The one wild type is noisy, so the simple predictors get a far better one: each gene's median.
    wild_type = np.median(data.values, axis=1, keepdims=True)
    singles = np.loadtxt(folder / "knockouts.tsv", skiprows=1).T - wild_type
    added = wild_type + singles[:, pairs].sum(axis=2)
    levels = {
        "No change": wild_type,
        "Sum of the single knockouts": added,
        "The sum, cut off at 0": added.clip(0),
    }
    networks = {f"`{method.name}`": method.infer(data) for method in (Convex(), Zscore(), Bayes())}
    for name, network in {**networks, "The true links": data.truth}.items():
        response = Response.fit(network, data)
        changes = response.predict(data.genes, np.array(data.genes)[pairs].tolist(), "knockout")
        levels[name] = response.baseline[:, None] + changes
    scored = np.ones(answers.shape, dtype=bool)
    scored[pairs.T, np.arange(len(pairs))] = False
    return {name: np.mean((level - answers)[scored] ** 2) for name, level in levels.items()}


def dual_knockouts():
    sizes = [
        [dual_errors(DATA / f"dream4/insilico_size{size}_{k}") for k in range(1, 6)] for size in (100, 10)
    ]
    for name in sizes[0][0]:
        ratios = [[errors[name] / errors["No change"] for errors in networks] for networks in sizes]
        yield name, *(f"{ratio:.2f}" for ratio in (*ratios[0], np.mean(ratios[0]), np.mean(ratios[1])))


def held_out():
    data = Table(path=DATA / "yeast/kemmeren/tf50_log2fc.derived.tsv").generate()
    for method in (Bayes(), Convex(), Zscore(), Correlation(), Trees()):
        scores = HeldOut().evaluate(Trial(method.infer(data), data=data, method=method))
        yield f"`{method.name}`", f"{scores['held_out_skill']:.3f}", f"{scores['held_out_correlation']:.3f}"


if __name__ == "__main__":
    logging.getLogger("grnkit").setLevel(logging.ERROR)
    print("Squared error on dual knockouts, as a share of that of predicting no change\n")
    print_table(["Predictor", *"12345", "Mean, 100 genes", "Mean, 10 genes"], dual_knockouts())
    print("\nHeld-out deletions of 50 yeast transcription factors\n")
    print_table(["Method", "Skill", "Correlation"], held_out())
