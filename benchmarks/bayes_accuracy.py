"""The accuracy of `bayes` beside PORTIA, what priors add, and how often its selected links are false."""

import argparse
from dataclasses import replace
from functools import cache

import numpy as np

from bayes_peers import run_portia
from grnkit import Dataset, Network, Trial
from grnkit_plugins.bayes import Bayes
from grnkit_plugins.convex import Convex
from grnkit_plugins.correlation import Correlation
from grnkit_plugins.gnw import Gnw
from grnkit_plugins.linear import Linear
from grnkit_plugins.midas import Midas
from grnkit_plugins.network_file import NetworkFile
from grnkit_plugins.random_network import RandomNetwork
from grnkit_plugins.ranking import Ranking
from grnkit_plugins.scale_free import ScaleFree
from grnkit_plugins.shuffled import Shuffled
from grnkit_plugins.synthetic import Synthetic
from grnkit_plugins.table import Table
from grnkit_plugins.trees import Trees
from grnkit_plugins.zscore import Zscore
from harness import DATA, print_table

DREAM4, TUNING = ("dream4", "*size100_?"), ("gnw/tuning", "*")
GNW = {
    "DREAM4 knockouts": (*DREAM4, "knockouts"),
    "DREAM4 knockdowns": (*DREAM4, "knockdowns"),
    "DREAM4, both": (*DREAM4, "knockouts knockdowns"),
    "DREAM4 time series": (*DREAM4, "timeseries"),
    "DREAM4, all three": (*DREAM4, "knockouts knockdowns timeseries"),
    "Tuning knockouts": (*TUNING, "knockouts"),
    "Tuning knockdowns": (*TUNING, "knockdowns"),
}
LINEAR = {
    "Linear, 20 genes, SNR 0.4": (RandomNetwork(genes=20), Linear(), 20),
    "Linear, 100 genes, noise 0.05": (ScaleFree(genes=100), Linear(noise=0.05), 5),
}
PRIORS = {
    "90%": Synthetic(accuracy=0.9),
    "70%": Synthetic(accuracy=0.7),
    "50%": Synthetic(accuracy=0.5),
    "90%, shuffled": Shuffled(prior=Synthetic(accuracy=0.9)),
    "10% (inverted)": Synthetic(accuracy=0.1),
}


@cache
def datasets(name):
    if name in LINEAR:
        source, simulator, count = LINEAR[name]
        streams = np.random.default_rng(2014).spawn(count)
        return [simulator.generate(source.build(rng=rng), rng) for rng in streams]
    folder, networks, kinds = GNW[name]
    return [each.generate() for each in Gnw(path=DATA / folder, networks=networks, kinds=(kinds,)).split()]


@cache
def fits(name):
    return [Bayes().infer(data) for data in datasets(name)]


def mean_score(networks, name):
    trials = (Trial(network, data.truth) for network, data in zip(networks, datasets(name), strict=True))
    return np.mean([Ranking().evaluate(trial)["average_precision"] for trial in trials])


def accuracy(name):
    sets, selected = datasets(name), [network.selected for network in fits(name)]
    found = [data.truth.look_up(*links[:2]).weight for data, links in zip(sets, selected, strict=True)]
    false = np.concatenate(found) == 0
    portia = mean_score([Network(d.genes, run_portia(d)) for d in sets], name) if name in GNW else None
    zscore = mean_score([Zscore().infer(data) for data in sets], name) if sets[0].targeted else None
    figures = mean_score(fits(name), name), portia, zscore
    cells = ("" if figure is None else f"{figure:.3f}" for figure in figures)
    return name, *cells, round(len(false) / len(sets)), f"{false.mean():.2f}"


def with_prior(label, name="DREAM4 knockouts"):
    streams = np.random.default_rng(2014).spawn(len(datasets(name)))
    networks = [
        Bayes().infer(data, PRIORS[label].load(data.genes, data.truth, rng))
        for data, rng in zip(datasets(name), streams, strict=True)
    ]
    score, trust = mean_score(networks, name), np.median([each.details["prior_trust"] for each in networks])
    return label, f"{score:.3f}", f"{score - mean_score(fits(name), name):+.3f}", f"{trust:.2f}"


def on_noise(genes):
    streams = np.random.default_rng(2014).spawn(5)
    noise = (Dataset.from_changes(rng.normal(size=(genes, genes)), -np.eye(genes)) for rng in streams)
    return genes, sum(Bayes().infer(data).link_count for data in noise)


def hard_cases():
    folder, yeast = DATA / "hpn_dream8/insilico", DATA / "yeast"
    inhibitors = {"INH1": "AB12", "INH2": "AB5", "INH3": "AB8"}
    signalling = Midas(path=folder / "MD_insilico.csv", truth=folder / "TrueGraph.csv", inhibitors=inhibitors)
    yield "HPN-DREAM8 in silico", signalling.generate()
    deletions = Table(path=yeast / "kemmeren/tf50_log2fc.derived.tsv").generate()
    for name, path in (
        ("Yeastract 2013", "yeastract/RegulationTwoColumnTable_Documented_2013927.tsv.gz"),
        ("binding", "binding/reg_target_cc_exo_chip_exclusive.txt.gz"),
    ):
        aliases = (yeast / "string/4932.protein.aliases.v12.0.txt.gz",)
        reference = NetworkFile(path=yeast / path, aliases=aliases)
        yield f"Yeast deletions, {name}", replace(deletions, truth=reference.build(deletions.genes))


def on_hard_cases():
    for name, data in hard_cases():
        for method in (Bayes(), Zscore(), Convex(), Correlation(), Trees()):
            if data.targeted or not method.needs_targets:
                scores = Ranking().evaluate(Trial(method.infer(data), data.truth))
                columns = ("auroc", "average_precision", "average_precision_chance")
                yield name, f"`{method.name}`", *(f"{scores[column]:.3f}" for column in columns)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("Mean average precision, and the selection at an `fdr` of 0.1\n")
    header = ["Data", "`bayes`", "PORTIA", "`zscore`", "Links selected", "Share false"]
    print_table(header, map(accuracy, [*GNW, *LINEAR]))
    print("\nSynthetic priors on DREAM4 knockouts\n")
    print_table(["Prior's accuracy", "Average precision", "Gain", "Median trust"], map(with_prior, PRIORS))
    print("\nPure noise\n")
    print_table(["Genes", "Links selected in 5 datasets"], map(on_noise, (10, 20, 100)))
    print("\nSignalling and real data\n")
    print_table(["Data", "Method", "AUROC", "Average precision", "Its chance level"], on_hard_cases())
