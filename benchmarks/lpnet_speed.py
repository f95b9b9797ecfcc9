"""lpNet against cold HiGHS solves of the whole sparse programme, and against R's recorded times."""

import argparse
import json
import time

import highspy
import numpy as np
from scipy import sparse

import grnkit
from grnkit import Dataset
from grnkit_plugins.lpnet import LpNet
from grnkit_plugins.signalling import Cascade, Signalling
from harness import DATA, isolated, print_table, seconds

WORKLOADS = DATA / "lpnet" / "workloads"
DELTA = 0.755


def whole_programme(x, silenced, lam, sinks=()):
    """All targets in one sparse programme, built without the product. `x` is node × experiment × time."""
    nodes, off = len(x), silenced[:, :, None]
    inputs = np.nan_to_num(x)
    if x.shape[2] > 1:
        inputs, x = (inputs * (x >= DELTA) * ~off)[:, :, :-1], x[:, :, 1:]
    inputs, values = inputs.reshape(nodes, -1).T, np.where(off, np.nan, x).reshape(nodes, -1)
    present = ~np.isnan(values)
    edges = sparse.block_diag(
        [sparse.csr_array(inputs[rows] * (np.arange(nodes) != node)) for node, rows in enumerate(present)]
    )
    active = values[present] >= DELTA
    baselines = sparse.eye_array(nodes, format="csr")[np.nonzero(present)[0]]
    slacks = sparse.eye_array(len(active), format="csc")[:, np.flatnonzero(~active)]
    blocks = [[edges, -edges, baselines, -slacks]]
    lower, upper = np.where(active, DELTA, -np.inf), np.where(active, np.inf, 0)
    if sinks:
        outgoing = sparse.csr_array(
            np.delete(np.tile(np.eye(nodes), nodes) * (1 - np.eye(nodes).ravel()), sinks, 0)
        )
        blocks.append([outgoing, outgoing, None, None])
        lower, upper = np.r_[lower, [DELTA] * outgoing.shape[0]], np.r_[upper, [np.inf] * outgoing.shape[0]]
    matrix = sparse.block_array(blocks, format="csc")
    lp = highspy.HighsLp()
    lp.num_row_, lp.num_col_ = matrix.shape
    is_slack = np.arange(lp.num_col_) >= 2 * nodes**2 + nodes
    lp.col_cost_ = np.where(is_slack, 1 / (lam or 1), 1.0)
    lp.col_lower_, lp.col_upper_ = np.zeros(lp.num_col_), np.where(is_slack & (lam == 0), 0, np.inf)
    lp.row_lower_, lp.row_upper_ = lower, upper
    lp.a_matrix_.start_, lp.a_matrix_.index_, lp.a_matrix_.value_ = matrix.indptr, matrix.indices, matrix.data
    return lp


def cold_solve(lp):
    """The optimal value, NaN if there is none, and the solver's seconds. Building the matrix is not timed."""
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    start = time.perf_counter()
    highs.passModel(lp)
    highs.run()
    optimal = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return highs.getObjectiveValue() if optimal else np.nan, time.perf_counter() - start


def workload(name):
    given = json.loads((WORKLOADS / f"{name}.json").read_bytes())
    return Dataset.from_series(given["obs"], np.array(given["b"]) == 0)


def simulated(nodes, **options):
    return Signalling(**options).generate(Cascade(genes=nodes, roots=max(2, nodes // 5)).build())


def cross_validation(name, data, sinks, samples, in_r=None):
    """Leave-one-out over the whole grid. Sampled cold solves give the peer's time, and check our answers."""
    lpnet = LpNet(delta=DELTA, lam="loocv", sinks=[data.genes[node] for node in sinks])
    search = lpnet.fit(data).search
    ours = seconds(lambda: lpnet.infer(data))
    solves, spent = search.folds.count * len(search.grid), []
    for pick in np.random.default_rng(0).permutation(solves)[:samples]:
        fold, step = divmod(int(pick), len(search.grid))
        hidden = search.data.hiding(search.folds.hidden(fold))
        objective, taken = cold_solve(whole_programme(hidden.x, hidden.silenced, search.grid[step], sinks))
        assert not search.feasible[step] or np.isclose(objective, search.objective(step, fold), rtol=1e-7)
        spent.append(taken)
    cold = float(np.mean(spent)) * solves
    return name, f"{solves:,}", ours, cold, cold / ours, in_r / ours if in_r else ""


def fit_alone(data):
    with grnkit.resources(threads=1):
        LpNet(delta=DELTA, lam=1).infer(simulated(3))
        objectives = []
        taken = seconds(
            lambda: objectives.append(LpNet(delta=DELTA, lam=1).infer(data).details["objective"]), 0.3
        )
    return objectives[0], taken


def single_fit(name, data, in_r=None, with_peer=True):
    (objective, ours), peak = isolated(fit_alone, data)
    peer = ["", ""]
    if with_peer:
        series = data.series()
        expected, cold = cold_solve(whole_programme(series.values, series.silenced, 1.0))
        assert np.isclose(objective, expected, rtol=1e-7)
        peer = [cold, cold / ours]
    return name, ours, peak, *peer, in_r / ours if in_r else ""


def single_fits(recorded, large):
    for name, times in recorded.items():
        yield single_fit(name, workload(name), times["r_cpu_s"])
    yield single_fit("series, 500 nodes", simulated(500, knockdowns=3, time_points=10))
    if large:
        yield single_fit("steady, 500 nodes", simulated(500), with_peer=False)


def cross_validations(in_r, large):
    paper = workload("paper_loocv")
    yield cross_validation("the paper's workload", paper, (), None if large else 600, in_r)
    yield cross_validation("the same with 2 sinks", paper, (5, 9), 300)
    yield cross_validation("steady, 15 nodes", simulated(15), (), 100)
    yield cross_validation("series, 20 nodes", workload("series_n20"), (), 100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--large", action="store_true", help="add 500 steady nodes; run all the paper's cold solves"
    )
    large = parser.parse_args().large
    if not WORKLOADS.is_dir():
        parser.exit(message=f"Skipped: no workloads at {WORKLOADS}. Set GRNKIT_DATA.\n")
    recorded = json.loads((WORKLOADS / "reference.json").read_bytes())
    print("One thread. R's times were recorded on another machine, a 2.6 GHz Xeon.")
    print("Cold times for leave-one-out are scaled up from a random sample of its solves.\n")
    with grnkit.resources(threads=1):
        print_table(
            ["Leave-one-out, whole grid", "Fits", "lpnet (s)", "Cold HiGHS (s)", "× cold", "× R"],
            cross_validations(recorded["paper_loocv"]["r_full_grid_cpu_s_extrapolated"], large),
        )
    print()
    print_table(
        ["One fit", "lpnet (s)", "Peak MB", "Cold HiGHS (s)", "× cold", "× R"],
        single_fits(recorded["single_fit"], large),
    )


if __name__ == "__main__":
    main()
