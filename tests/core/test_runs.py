import json
import resource
import signal
import time

import numpy as np
import pytest

from grnkit import InputError, load_result, run_recipe

PRIORS = "{use: synthetic, sweep: {accuracy: [0.5, 1]}}"


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def test_scores_are_tidy_paired_and_the_same_on_any_number_of_workers(study):
    recipe = study.write(priors=PRIORS, save="[networks, curves]")
    result = run_recipe(recipe, "out", jobs=2)
    run_recipe(recipe, "alone", jobs=1)
    assert study.scores() == study.scores("alone")
    scores = result.scores
    assert list(scores.prior) == ["none", "synthetic", "synthetic"] * 2
    assert not scores["fit.saw_truth"].any()
    for _, rows in scores.groupby("network.repeat"):
        assert rows["fit.draw"].nunique() == 1
        np.testing.assert_allclose(rows.auroc_gain[1:], rows.auroc[1:] - rows.auroc.iloc[0])
    assert scores["fit.draw"].nunique() == 2
    assert [result.network(task).link_count for task in scores.task] == list(scores.links)
    assert set(result.curves.task) == set(scores.task)
    control = result.summary.query("prior == 'none' and measure == 'auroc'").iloc[0]
    values = scores.auroc[scores.prior == "none"]
    assert (control["mean"], control.margin) == pytest.approx(
        (values.mean(), 12.706 * values.sem()), rel=1e-4
    )


def test_only_what_changed_is_run_again(study, grnkit, here):
    (here / "bonus.txt").write_text("first")

    def calls(levels="[1]", **sections):
        methods = f"[{{use: noisy, sweep: {{level: {levels}}}}}, {{use: noisy, with: {{bonus: bonus.txt}}}}]"
        grnkit("run", study.write(**{"priors": "synthetic", "methods": methods} | sections), "--out", "out")
        return sorted(study.calls())

    assert len(calls()) == 8
    written = (here / "out/report.html").stat().st_mtime_ns
    assert calls() == []
    assert (here / "out/report.html").stat().st_mtime_ns == written
    assert calls("[2, 1]") == ["2 False", "2 False", "2 True", "2 True"]
    assert calls(priors="{use: synthetic, sweep: {accuracy: [0.6, 0.9]}}") == ["0 True"] * 2 + ["1 True"] * 2
    (here / "bonus.txt").write_text("second")
    assert calls() == ["0 False", "0 False", "0 True", "0 True"]
    with (here / "ideas.py").open("a") as source:
        source.write("# edited\n")
    assert len(calls()) == 8


def test_damaged_cache_entries_are_recomputed(study, here):
    recipe = study.write(priors=PRIORS)
    run_recipe(recipe, "out")
    before, _ = study.scores(), study.calls()
    entries = sorted(here.glob("out/.grnkit/cache/*/*.task"))
    entries[0].write_bytes(b"")
    entries[1].write_bytes(entries[1].read_bytes().replace(b'"auroc": 0.', b'"auroc": 9.'))
    run_recipe(recipe, "out")
    assert (len(study.calls()), study.scores()) == (2, before)
    next(here.glob("out/.grnkit/cache/*/*.npz")).write_bytes(b"junk")
    run_recipe(recipe, "out")
    assert (len(study.calls()), study.scores()) == (1, before)


def test_misdeeds_fail_their_own_tasks_only(study, grnkit, here):
    causes = {
        "raise": "The method noisy raised ZeroDivisionError: no luck (ideas.py, line",
        "exit": "raised SystemExit: 3",
        "die": "worker process died: Killed",
        "hang": "past its time limit of 3 s",
        "array": "returned a value of type ndarray, but must return a grnkit.Network",
        "nan": "The method noisy built a network that is not valid",
        "relabel": "must label its network with the data's genes",
    }
    methods = f"{{use: noisy, sweep: {{deed: [none, {', '.join(causes)}, chatter]}}}}"
    output = grnkit("run", study.write(networks="random", methods=methods, timeout=3), "-o", "out", status=1)
    scores = load_result("out").scores.set_index("method.deed")
    assert list(scores.index[scores.status == "ok"]) == ["none", "chatter"]
    assert all(cause in scores.error[deed] for deed, cause in causes.items())
    assert "7 of 9 tasks failed" in output
    assert "noisy(deed=hang)" in (here / "out/report.html").read_text()


def test_a_mismatch_is_refused_before_any_work(study, grnkit, here):
    assert "needs a time series" in grnkit(
        "run", study.write(methods="[noisy, timed]"), "-o", "out", status=2
    )
    assert not study.calls()
    assert not (here / "out").exists()


def test_cores_go_to_threads_only_when_tasks_are_few(study):
    threads = "{use: noisy, with: {deed: threads}}"
    alone = run_recipe(study.write(networks="random", methods=threads), "one", jobs=2).scores
    shared = run_recipe(study.write(methods=threads), "two", jobs=2).scores
    assert [*alone["fit.threads"], *shared["fit.threads"], *shared["fit.blas"]] == [2, 1, 1, 1, 1]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes(study, launch, here, stop):
    recipe = study.write(priors=PRIORS, methods="{use: noisy, with: {pause: 0.1}, repeat: 4}")
    process = launch("run", recipe, "--out", "out", preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
    wait_for(lambda: len(list(here.glob("out/.grnkit/cache/*/*.task"))) >= 6)
    process.send_signal(stop)
    # The pipe closes only when the workers, which share it, have gone too.
    assert "Traceback" not in process.communicate(timeout=30)[0]
    assert process.returncode == (130 if stop == signal.SIGINT else -9)
    assert [path.name for path in (here / "out").iterdir()] == [".grnkit"]
    study.calls()
    run_recipe(recipe, "out")
    assert 0 < len(study.calls()) < 24
    run_recipe(recipe, "calm")
    assert study.scores() == study.scores("calm")


def test_two_runs_on_one_folder_take_turns(study, launch):
    recipe = study.write(methods="{use: noisy, with: {pause: 0.3}, repeat: 3}")
    processes = [launch("run", recipe, "--out", "out") for _ in range(2)]
    assert [process.wait(90) for process in processes] == [0, 0]
    assert (len(study.calls()), len(load_result("out").scores)) == (6, 6)


def visible(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".grnkit" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_full_disk_or_a_failed_run_leaves_the_earlier_result(study, launch, grnkit, here):
    run_recipe(study.write(), "out")
    before = visible(here / "out")
    for deed, status in (("raise", 1), ("refuse", 2)):
        failing = study.write(networks="random", methods=f"{{use: noisy, with: {{deed: {deed}}}}}")
        grnkit("run", failing, "--out", "out", status=status)
    recipe = study.write(seed=5)
    process = launch(
        "run", recipe, "-o", "out", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000,) * 2)
    )
    assert "Make room" in process.communicate(timeout=90)[0]
    assert visible(here / "out") == before
    assert run_recipe(recipe, "out").manifest["seed"] == 5


def test_files_of_others_are_never_touched(study, grnkit, here):
    out = here / "out"
    (out / "figures").mkdir(parents=True)
    for name in ("notes.txt", "figures/mine.svg", "edges.tsv"):
        (out / name).write_text("mine")
    single = {"networks": "random"}
    assert "already holds edges.tsv" in grnkit("run", study.write(**single), "-o", "out", status=2)
    assert not study.calls()
    (out / "edges.tsv").rename(out / "my-edges.tsv")
    grnkit("run", study.write(**single), "-o", "out")
    (out / "scores.tsv").write_text("annotated")
    grnkit("run", study.write(), "-o", "out")
    files = visible(out)
    assert [files[name] for name in ("notes.txt", "figures/mine.svg", "my-edges.tsv")] == [b"mine"] * 3
    assert files["scores.edited.tsv"] == b"annotated"
    assert "edges.tsv" not in files
    edited = (out / "recipe.yaml").read_text().replace("seed: 0", "seed: 3  # mine")
    (out / "recipe.yaml").write_text(edited)
    assert run_recipe(out / "recipe.yaml", out).manifest["seed"] == 3
    assert (out / "recipe.yaml").read_text() == edited


def test_a_manifest_cannot_claim_files_outside_its_folder(study, here):
    from grnkit.recipe.identity import checksum

    manifest = run_recipe(study.write(), "out").manifest
    manifest["files"]["../ideas.py"] = checksum(here / "ideas.py")
    (here / "out/manifest.json").write_text(json.dumps(manifest))
    run_recipe(study.write(seed=1), "out")
    assert (here / "ideas.py").exists()


def test_the_loader_refuses_what_it_cannot_read(here):
    with pytest.raises(InputError, match="no readable manifest"):
        load_result(here)
    (here / "manifest.json").write_text('{"grnkit_format": 2}')
    with pytest.raises(InputError, match="Upgrade"):
        load_result(here)
