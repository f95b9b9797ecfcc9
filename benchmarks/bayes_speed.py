"""`bayes` against GRNBoost2 and PORTIA on every core, and with `--large` on big screens."""

import argparse
import time

import numpy as np

from bayes_peers import run_grnboost2, run_portia
from grnkit import Dataset, Network, Perturbation, Sample, Trial, numbered_genes, thread_count
from grnkit_plugins.bayes import Bayes
from grnkit_plugins.nonlinear import Nonlinear
from grnkit_plugins.ranking import Ranking
from grnkit_plugins.scale_free import ScaleFree
from harness import isolated, print_table, seconds


def knockouts(genes):
    network = ScaleFree(genes=genes, regulators=genes // 2).build()
    return Nonlinear(kind="knockout", controls=1).generate(network)


def screen(perturbed, measured, replicates):
    """Linear knockdowns of a network's regulators, with two regulators for each further gene."""
    rng, genes = np.random.default_rng(0), numbered_genes(measured)
    core = ScaleFree(genes=perturbed).build().weights
    links = np.vstack([core, np.zeros((measured - perturbed, perturbed))])
    leaves = np.repeat(np.arange(perturbed, measured), 2)
    links[leaves, rng.integers(perturbed, size=len(leaves))] = rng.choice([-1, 1], len(leaves)) * 0.6
    response = np.linalg.inv(core)
    exact = np.tile(np.vstack([response, links[perturbed:] @ response]), replicates)
    samples = [Sample(f"S{k}", (Perturbation(genes[k % perturbed]),)) for k in range(exact.shape[1])]
    truth = Network(genes, links, regulators=genes[:perturbed])
    return Dataset(genes, exact + rng.normal(0, 0.1, exact.shape), samples, "change", truth=truth)


def precision(network, data):
    return Ranking().evaluate(Trial(network, data.truth))["average_precision"]


def race(genes):
    data = knockouts(genes)
    jobs = {
        "`bayes`": lambda: Bayes().infer(data).scores,
        "PORTIA": lambda: run_portia(data),
        "GRNBoost2": lambda: run_grnboost2(data, thread_count()),
    }
    times = {}
    for name, job in jobs.items():
        scores = job()  # Also compiles, imports and starts workers.
        times[name] = seconds(job, 2)
        yield (
            genes,
            name,
            times[name],
            times[name] / times["`bayes`"],
            precision(Network(data.genes, scores), data),
        )


def timed(make, *size):
    Bayes().infer(knockouts(10))
    data = make(*size)
    start, cpu = time.perf_counter(), time.process_time()
    network = Bayes().infer(data)
    spent = time.perf_counter() - start, time.process_time() - cpu
    false = np.mean(data.truth.look_up(*network.selected[:2]).weight == 0)
    return *spent, network.details["chains"], precision(network, data), false


def large():
    for name, *job in (
        ("1,000 genes, all knocked out", knockouts, 1_000),
        ("300 perturbed, 8,000 measured", screen, 300, 8_000, 1),
        ("50 perturbed 3 times, 20,000 measured", screen, 50, 20_000, 3),
    ):
        figures, peak = isolated(timed, *job)
        yield name, *figures, peak


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="add the big screens, with peak memory")
    arguments = parser.parse_args()
    header = ["Genes", "Method", "Seconds", "Times `bayes`'s", "Average precision"]
    print_table(header, (row for genes in (20, 100) for row in race(genes)))
    if arguments.large:
        print()
        header = ["Case", "Seconds", "CPU seconds", "Chains", "Average precision", "Share false", "Peak MB"]
        print_table(header, large())
