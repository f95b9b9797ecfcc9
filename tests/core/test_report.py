"""Which figures a study's report has."""

from xml.etree import ElementTree


def words_in(path):
    return set(ElementTree.parse(path).getroot().itertext())


def test_a_study_of_priors_shows_their_improvement(grnkit, study, here):
    recipe = study.write(
        data="{use: linear, sweep: {design: [single, double], snr: [0.1, 10]}}",
        priors="{use: synthetic, sweep: {accuracy: [0.5, 1]}}",
        methods="convex",
        evaluators="[link-accuracy, ranking]",
    )
    grnkit("run", recipe, "--out", "out")
    for name in ("by-prior-accuracy", "by-data-design", "by-snr"):
        assert "Improvement mean" in words_in(here / f"out/figures/{name}.svg")
    assert "Improvement (% points)" in words_in(here / "out/figures/improvement.svg")
    assert "The dotted line is chance" in (here / "out/report.html").read_text()


def test_a_figure_that_would_be_too_crowded_is_named(grnkit, study, here):
    levels = list(range(1, 21))
    grnkit("run", study.write(methods=f"{{use: zscore, sweep: {{links: {levels}}}}}"), "--out", "out")
    assert "to tell apart: Precision by recall" in (here / "out/report.html").read_text()
