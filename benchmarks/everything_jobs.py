"""What `everything.py` times: for each component a recipe of one network that holds it, and a peer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Job(NamedTuple):
    name: str
    role: str
    """The recipe key of the component, or `outputs`."""
    usual: int
    """Genes, or cells for `anndata`."""
    growth: int
    """How many times more numbers go in or come out at ten times the size."""
    sections: Callable[..., dict]
    """From the module of inputs and a size to the parts of the recipe."""
    peer: str = ""
    rival: Callable[..., Callable[[], object]] | None = None
    """From the task's `Trial` and its component to the peer's work."""


def use(name, **options):
    return {"use": name, "with": options}


def simulated(genes, data="linear", network="scale-free", **sections):
    return {"networks": use(network, genes=genes), "data": data, **sections}


def screen(inputs, genes, **sections):
    """A table of 100 knockdowns."""
    return {"data": use("table", path=inputs.table(genes)), **sections}


def with_prior(entry):
    return lambda inputs, n: screen(inputs, n, priors=entry(inputs, n), methods=FIRST_HUNDRED)


def evaluated(entry, method="zscore", **sections):
    return lambda _, n: simulated(n, methods=method, evaluators=entry, **sections)


def read_csv(separator):
    def rival(trial, component):
        import pandas

        return lambda: pandas.read_csv(component.path, sep=separator)

    return "`pandas.read_csv`", rival


def loadmat(trial, component):
    from scipy import io

    return lambda: io.loadmat(component.path)


def aggregate(trial, component):
    import scanpy

    return lambda: scanpy.get.aggregate(scanpy.read_h5ad(component.path), ["target", "batch"], "sum")


def edge_swaps(trial, component):
    import networkx

    links = trial.prior.links
    graph = networkx.DiGraph(zip(links.regulator.tolist(), links.target.tolist(), strict=True))
    return lambda: networkx.directed_edge_swap(graph, nswap=len(links.target), max_tries=10**9, seed=0)


def lars(trial, component):
    from sklearn.linear_model import lars_path_gram

    Y, P = trial.data.changes()
    steps = int(trial.network.path.links[-1]) // len(Y)

    def paths():
        gram = Y @ Y.T
        for products in -P @ Y.T:
            lars_path_gram(products, gram, n_samples=Y.shape[1], method="lasso", max_iter=steps)

    return paths


def forests(trial, component):
    from sklearn.ensemble import ExtraTreesRegressor

    from baselines_speed import genie3

    return lambda: genie3(ExtraTreesRegressor, trial.data.values, component.trees)


def zscore(trial, component):
    from scipy import stats

    return lambda: abs(stats.zscore(trial.data.values, axis=1))


def corrcoef(trial, component):
    return lambda: abs(np.corrcoef(trial.data.values))


def metrics(trial, component):
    from sklearn.metrics import average_precision_score, roc_auc_score

    pairs = ~np.eye(len(trial.truth.genes), dtype=bool)
    true, scores = trial.truth.weights[pairs] != 0, trial.network.scores[pairs]
    return lambda: (average_precision_score(true, scores), roc_auc_score(true, scores))


def to_csv(trial, component):
    return lambda: trial.network.to_frame().to_csv("peer.tsv", sep="\t", index=False)


FIRST_HUNDRED = use("prior-only", regulators=[f"G{k}" for k in range(100)])
SERIES = use("signalling", series=True, knockdowns=5)
JOBS = [
    Job("random", "networks", 100, 100, lambda _, n: simulated(n, network="random")),
    Job("scale-free", "networks", 100, 100, lambda _, n: simulated(n)),
    Job("cascade", "networks", 100, 100, lambda _, n: simulated(n, "signalling", "cascade")),
    Job(
        "module",
        "networks",
        100,
        100,
        lambda i, n: {
            "networks": use("module", genes=n, source=use("file", path=i.reference(4 * n))),
            "data": "linear",
        },
    ),
    Job(
        "file",
        "networks",
        500,
        100,
        lambda i, n: screen(i, n, networks=use("file", path=i.reference(n))),
        *read_csv("\t"),
    ),
    Job("linear", "data", 100, 100, lambda _, n: simulated(n)),
    Job("nonlinear", "data", 100, 100, lambda _, n: simulated(n, "nonlinear")),
    Job("signalling", "data", 100, 100, lambda _, n: simulated(n, "signalling", "cascade")),
    Job("table", "data", 2_000, 10, screen, *read_csv(",")),
    Job("gnw", "data", 100, 100, lambda i, n: {"data": use("gnw", path=i.gnw(n))}, *read_csv("\t")),
    Job(
        "genespider",
        "data",
        100,
        100,
        lambda i, n: {"data": use("genespider", path=i.genespider(n))},
        "`scipy.io.loadmat`",
        loadmat,
    ),
    Job(
        "anndata",
        "data",
        20_000,
        10,
        lambda i, n: {"data": use("anndata", path=i.cells(n))},
        "scanpy",
        aggregate,
    ),
    Job(
        "midas",
        "data",
        50,
        10,
        lambda i, n: {"data": use("midas", path=i.midas(n)), "methods": "correlation"},
        *read_csv(","),
    ),
    Job(
        "string",
        "priors",
        2_000,
        10,
        with_prior(lambda i, n: use("string", path=i.string(n))),
        *read_csv(" "),
    ),
    Job(
        "funcoup",
        "priors",
        2_000,
        10,
        with_prior(lambda i, n: use("funcoup", path=i.funcoup(n))),
        *read_csv("\t"),
    ),
    Job(
        "edges", "priors", 2_000, 10, with_prior(lambda i, n: use("edges", path=i.edges(n))), *read_csv("\t")
    ),
    Job(
        "shuffled",
        "priors",
        2_000,
        10,
        with_prior(lambda i, n: use("shuffled", prior=use("edges", path=i.edges(n)))),
        "networkx",
        edge_swaps,
    ),
    Job(
        "combined",
        "priors",
        2_000,
        10,
        with_prior(
            lambda i, n: use(
                "combined", priors=[use("edges", path=i.edges(n)), use("string", path=i.string(n))]
            )
        ),
    ),
    Job("synthetic", "priors", 100, 100, lambda _, n: simulated(n, priors="synthetic", methods="prior-only")),
    Job("bayes", "methods", 30, 100, lambda _, n: simulated(n, "nonlinear", methods="bayes")),
    Job("convex", "methods", 50, 100, lambda _, n: simulated(n, methods="convex"), "scikit-learn", lars),
    Job("lpnet", "methods", 10, 100, lambda _, n: simulated(n, SERIES, "cascade", methods="lpnet")),
    Job("trees", "methods", 20, 100, lambda _, n: simulated(n, methods="trees"), "GENIE3's loop", forests),
    Job("zscore", "methods", 2_000, 10, screen, "`scipy.stats.zscore`", zscore),
    Job(
        "correlation",
        "methods",
        300,
        100,
        lambda i, n: screen(i, n, methods="correlation"),
        "`numpy.corrcoef`",
        corrcoef,
    ),
    Job("prior-only", "methods", 2_000, 10, with_prior(lambda i, n: use("edges", path=i.edges(n)))),
    Job("ranking", "evaluators", 100, 100, evaluated("ranking"), "scikit-learn", metrics),
    Job("link-accuracy", "evaluators", 30, 100, evaluated("link-accuracy", "convex", priors="synthetic")),
    Job(
        "prior-accuracy",
        "evaluators",
        100,
        100,
        evaluated("prior-accuracy", "prior-only", priors="synthetic"),
    ),
    Job("descendants", "evaluators", 100, 100, evaluated(use("descendants", source="G2"))),
    Job("held-out", "evaluators", 2_000, 10, lambda i, n: screen(i, n, evaluators="held-out")),
    Job("edges.tsv", "outputs", 1_000, 10, screen, "`DataFrame.to_csv`", to_csv),
    Job("dream.tsv", "outputs", 1_000, 10, screen, "`DataFrame.to_csv`", to_csv),
    Job("decoupler.tsv", "outputs", 1_000, 10, screen),
    Job("network.sif", "outputs", 1_000, 10, screen),
    Job("network.graphml", "outputs", 1_000, 10, screen),
    Job("report.html", "outputs", 1_000, 10, screen),
]
