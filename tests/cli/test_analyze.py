"""``analyze``, ``auc`` and ``demo`` give the library's numbers, in words and in JSON."""

import hashlib
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import roccvx
from roccvx import Bayes, EqualError, Gains, Maximin, Target, Utility, Youden

CRP = "analyze study.csv --label ill --score crp"
QUICK = f"{CRP} --method empirical --resamples 0"


def test_the_default_run_is_the_librarys(cli, study):
    result = cli.json(f"{CRP} --seed 3 --resamples 200 --confidence 90%")
    curve = roccvx.fit(study["ill"], study["crp"])
    bootstrap = curve.bootstrap(200, rng=3)
    spread = bootstrap.operating_point(Youden(), confidence_level=0.9)
    fixed = curve.evaluate(spread.point, confidence_level=0.9)
    assert result["performance"] == fixed.to_dict()
    assert result["rule_intervals"] == {"fpr": fixed.fpr.to_dict(), "tpr": fixed.tpr.to_dict()}
    assert result["auc"] == pytest.approx(roccvx.auc(study["ill"], study["crp"]), abs=1e-12)
    assert result["auc_interval"]["confidence_level"] == 0.9
    assert result["operating_point"] == curve.operating_point(Youden()).to_dict()
    assert result["intervals"]["threshold"] == spread.threshold.to_dict()


def test_the_json_repeats_its_run(cli, study):
    result = cli.json(f"{CRP} --method empirical --resamples 100")
    assert result["input"]["sha256"] == hashlib.sha256(Path("study.csv").read_bytes()).hexdigest()
    assert (result["format_version"], result["options"]["seed"]) == (2, 0)
    assert cli.json(shlex.join(result["arguments"][:-1])) == result


def test_the_words_give_the_rule_and_say_why(cli, study):
    words = " ".join(cli(f"{CRP} --method empirical --resamples 100").split())
    point = roccvx.fit(study["ill"], study["crp"], method="empirical").operating_point(Youden())
    assert "Youden's index J" in words and "no prior or costs were given" in words
    assert f"AUC {roccvx.auc(study['ill'], study['crp']):.4f} 0." in words
    assert f"Rule: {point.rule('crp')}" in words
    assert f"Sensitivity {point.observed.tp}/40 {point.tpr:.3f}" in words
    assert "predictive" not in words and cli.err == ""


def test_costs_are_shown_as_costs(cli, study):
    line = f"{QUICK} --prior 0.3 --cost-fn 5"
    gain = cli.json(line)["operating_point"]["gain"]
    assert f"Expected cost per case {-gain:.3f}" in " ".join(cli(line).split())


@pytest.mark.parametrize(
    ("options", "criterion"),
    [
        ("--prior 0.1 --cost-fn 30", Bayes(0.1, gains=Gains.from_costs(fp=1, fn=30))),
        ("--prior sample", Bayes("sample")),
        (
            "--prior 5% --gains tn=2,tp=9,fp=-1,fn=-4",
            Bayes(0.05, gains=Gains(tp=9, fp=-1, fn=-4, tn=2)),
        ),
        ("--criterion maximin --cost-fp 3", Maximin(gains=Gains.from_costs(fp=3, fn=1))),
        ("--prior-range 0.1 0.2", Maximin(prior_range=(0.1, 0.2))),
        ("--criterion equal-error", EqualError()),
        ("--min-specificity 0.9", Target(max_fpr=0.1)),
        ("--min-sensitivity 0.95", Target(min_tpr=0.95)),
        ("--min-precision 0.5 --prior 0.1", Target(min_precision=0.5, prior=0.1)),
        ("--min-npv 0.98 --prior 0.1", Target(min_npv=0.98, prior=0.1)),
        ("--max-rate 0.1 --prior sample", Target(max_rate=0.1, prior="sample")),
        ("--beta 2 --prior 0.1", roccvx.FScore(0.1, beta=2)),
        ("--criterion matthews --prior 0.1", roccvx.Matthews(0.1)),
        ("--max-fpr 0.1 --guarantee 0.95", Target(max_fpr=0.1, confidence_level=0.95)),
        ("--utility 'sqrt(tpr) - 3 * fpr^2'", Utility(lambda f, t: np.sqrt(t) - 3 * f**2)),
    ],
)
def test_every_criterion(cli, study, options, criterion):
    expected = roccvx.fit(study["ill"], study["crp"], method="empirical").operating_point(criterion)
    point = cli.json(f"{QUICK} {options}")["operating_point"]
    for key in "threshold", "fpr", "tpr", "gain":
        assert point[key] == expected.to_dict()[key]
    assert expected.rule("crp") in cli(f"{QUICK} {options}")


def test_counts_weights_and_groups_reach_the_library(cli, study):
    result = cli.json(f"{QUICK} --count n --weight w --group patient")
    keywords = {"counts": study["n"], "sample_weight": study["w"], "groups": study["patient"]}
    interval = roccvx.auc_interval(study["ill"], study["crp"], **keywords)
    curve = roccvx.fit(study["ill"], study["crp"], method="empirical", **keywords)
    assert result["auc_interval"] == pytest.approx(interval.to_dict())
    assert result["operating_point"]["tpr"] == pytest.approx(curve.operating_point(Youden()).tpr)


def test_scores_are_compared_within_each_subgroup(cli, study):
    result = cli.json(
        "auc --label ill --by site --direction higher,lower --score crp iron study.csv"
    )
    assert [pair["subgroup"] for pair in result["comparisons"]] == [None, "north", "south"]
    ill, crp, iron = (study[key][study["site"] == "south"] for key in ("ill", "crp", "iron"))
    assert result["results"][-1]["auc"] == pytest.approx(roccvx.auc(ill, -iron))
    pvalue = roccvx.compare_auc(ill, crp, -iron).pvalue
    assert result["comparisons"][-1]["pvalue"] == pytest.approx(pvalue)


def test_a_subgroup_without_an_answer_does_not_stop_the_rest(cli, study):
    pooled, healthy, _ = cli.json(f"{QUICK} --by ill")["results"]
    assert pooled["operating_point"] and pooled["error"] is None
    assert healthy["operating_point"] is None and "no positive cases" in healthy["error"]


def test_one_positive_has_an_area_but_no_interval(cli):
    Path("few.csv").write_text("y,s\n0,1\n0,2\n0,4\n1,3\n")
    words = cli("auc few.csv --label y --score s")
    assert "0.6667\n" in words and "The AUC has no interval" in words


def test_a_backward_score_is_pointed_out_and_never_flipped(cli, study):
    line = "auc study.csv --label ill --score iron"
    assert cli.json(line)["auc"] == pytest.approx(roccvx.auc(study["ill"], study["iron"]))
    assert "--direction lower" in cli(line) and "--positive" in cli(line)
    assert "--direction" not in cli(f"{line} --direction lower")


def test_a_corner_is_strict_json(cli):
    Path("few.csv").write_text("y,s\n0,1\n0,2\n0,3\n0,6\n1,4\n1,5\n")
    line = "analyze few.csv --label y --score s --prior 0.1 --method empirical --resamples 100"
    assert cli.json(line)["operating_point"]["threshold"] == "inf"
    assert "nothing" in cli(line)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--cost-fn 5", "needs --prior"),
        ("--prior 10", "10 is not from 0 to 1"),
        ("--prior 0.1 --cost-fp -1", "is negative"),
        ("--prior 0.1 --gains 1,2,3,4", "must name all four gains"),
        ("--max-fpr 0.1 --cost-fn 2", "--cost-fn plays no part in the target criterion"),
        ("--max-fpr 0.01 --min-tpr 0.99", "0.99"),
        ("--max-fpr 0.001 --guarantee 0.95", "loosen the limit or the --guarantee"),
        ("--min-precision 0.5", "--min-precision needs --prior"),
        ("--utility 'open(tpr)'", "is not a formula"),
        ("--resamples 1000000", "from 0 to 100000"),
        ("--direction higher,lower", "2 values for 1 scores"),
        ("--score CRP", "names a column twice"),
        ("--count w", "row 2, column 'w'"),
        ("--weight crp", "is not a weight"),
        ("--plot roc.bmp", "must end in .png or .svg or .pdf"),
        ("--method spline", "invalid choice"),
        ("--colour red", "unrecognized arguments"),
    ],
)
def test_bad_options_get_one_line(cli, study, options, message):
    assert message in cli.refusal(f"{QUICK} {options}")


def test_a_file_that_is_not_there(cli):
    assert "there is no file 'study.csv'" in cli.refusal(CRP)
    assert "name a FILE" in cli.refusal("analyze --label ill --score crp")


def test_the_demo_analyzes_the_bundled_data(cli):
    data = roccvx.load_example("wisconsin")
    area = roccvx.auc(data["diagnosis"], data["mean_radius"], pos_label="malignant")
    words = " ".join(cli("demo --resamples 100").split())
    assert f"AUC {area:.4f}" in words and "positive if mean_radius >=" in words


def test_a_real_study(cli, shared_data):
    line = f"analyze {shlex.quote(str(shared_data / 'asah.csv'))} --label outcome --positive Poor"
    result = cli.json(f"{line} --score s100b --method empirical --resamples 0")
    assert result["auc"] == pytest.approx(0.7313685636856369, abs=1e-9)  # pROC's
    assert result["operating_point"]["threshold"] == pytest.approx(0.205)


def test_the_textbook_intervals_are_offered(cli, study):
    boot = roccvx.fit(study["ill"], study["crp"], method="hull").bootstrap(
        50, 0, method="percentile"
    )
    found = cli.json(f"{CRP} --method hull --resamples 50 --bootstrap percentile")["intervals"]
    assert found["tpr"] == boot.operating_point(Youden()).tpr.to_dict()
    interval = roccvx.auc_interval(study["ill"], study["crp"], method="delong")
    assert cli.json(f"{QUICK} --auc-interval delong")["auc_interval"] == interval.to_dict()


@pytest.mark.parametrize(
    ("line", "more"),
    [(CRP, []), ("auc study.csv --label ill --score crp iron", ["numba", "roccvx.curve"])],
)
def test_a_small_file_loads_no_library_that_it_can_do_without(cli, study, line, more):
    code = f"import sys; from roccvx.cli import main; main({line.split()}); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    heavy = {
        "matplotlib",
        "jinja2",
        "pandas",
        "tqdm",
        "cvxpy",
        "scipy.optimize",
        "scipy.stats",
        *more,
    }
    assert "AUC" in run.stdout and not heavy & set(run.stdout.split())


def test_help_has_examples_and_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "roccvx", "analyze", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "roccvx analyze study.csv" in run.stdout
    assert "numpy" not in run.stderr and "pyarrow" not in run.stderr
