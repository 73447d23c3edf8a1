import csv
import os
import shutil
import subprocess
import warnings
from pathlib import Path

import pytest

from kabal.evaluate import evaluate

ODD = r"=_a&b%$x^2$#~{\input}|<i>--*"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def saved():
    for game in ("putt-putt", "pyramid"):
        evaluate(game, {ODD: "greedy"}, "1-20", out=f"saved/{game}")
    return "saved"


def test_names_stay_text_in_markdown_and_csv(kabal, saved):
    assert kabal("report", saved).out.startswith(
        r"| game | =\_a\&b%\$x^2\$#\~{\\input}\|\<i\>--\* |"
    )
    rows = list(csv.DictReader(kabal("report", saved, "--format=csv").out.splitlines()))
    assert [(row["game"], row["agent"]) for row in rows] == [
        (game, f"'{ODD}") for game in ("putt-putt", "pyramid", "mean")
    ]


def test_every_format_gives_the_figures_of_the_evaluation(kabal):
    result = evaluate("putt-putt", ["greedy", "solver"], "1-50", out="saved")
    figures = {name: (row.win_rate, *row.interval) for name, row in result.agents.items()}
    for row in csv.DictReader(kabal("report", "saved", "--format=csv").out.splitlines()):
        rates = [float(row[key]) for key in ("win_rate", "low", "high")]
        assert rates == pytest.approx(figures[row["agent"]], abs=1e-6)
        assert (row["deals"], row["seeds"]) == ("50", "1")
        assert row["ceiling"] == str(int(row["agent"] == "solver"))
    percents = [f"{100 * rate:.1f}" for rate in figures["greedy"]]
    assert "| {} ({}–{}) |".format(*percents) in kabal("report", "saved").out
    assert (
        r"{} {{\tiny({}--{})}}".format(*percents) in kabal("report", "saved", "--format=latex").out
    )


def test_results_are_found_at_any_depth_and_none_is_left_out_unsaid(kabal, saved):
    evaluate("golf", "greedy", "1-20", out="saved/monday/golf")
    evaluate("giza", "greedy", "1-20", out="elsewhere")
    Path("saved/linked").symlink_to("../elsewhere")
    Path("saved/loop").symlink_to(".")
    evaluate("tripeaks", "greedy", "1-20", out="saved/pyramid/inner")
    with warnings.catch_warnings(action="default"):
        ran = kabal("report", saved, "--format=csv")
    games = [row["game"] for row in csv.DictReader(ran.out.splitlines())]
    assert (games, "inner is left out" in ran.err) == (
        ["golf", "putt-putt", "pyramid", "giza"],
        True,
    )
    Path("saved/monday/golf/kabal.json").write_text("mine")
    assert "monday/golf/kabal.json" in kabal("report", saved).err


def test_a_name_with_brackets_leaves_the_figures_whole(kabal):
    evaluate("golf", {"golf[lr=0.01]": "greedy", "golf(lr=0.01)": "greedy"}, "1-50", out="saved")
    square, round_ = (line.split() for line in kabal("compare", "saved").out.splitlines()[3:5])
    assert (square[0], square[1:]) == ("golf[lr=0.01]", round_[1:])


def test_the_latex_compiles(kabal, saved):
    if not shutil.which("pdflatex"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pdflatex is not installed")
    Path("table.tex").write_text(kabal("report", saved, "--reference", "--format=latex").out)
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    Path("paper.tex").write_text(start + r"\input{table}\end{document}")
    ran = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], capture_output=True)
    assert ran.returncode == 0, ran.stdout


@pytest.mark.parametrize(("kind", "mark"), [("pdf", b"%PDF"), ("svg", b"<svg"), ("png", b"PNG")])
def test_a_figure_replaces_only_one_of_its_own(kabal, saved, kind, mark):
    figure = Path(f"figure.{kind}")
    assert [kabal("report", saved, "--figure", figure).code for _ in range(2)] == [0, 0]
    assert mark in figure.read_bytes()[:400]
    figure.write_text("mine")
    assert "Kabal did not write" in kabal("report", saved, "--figure", figure).err
    assert figure.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "give the folders"),
        ("nowhere", "not a folder saved by"),
        ("saved --format html", "unknown format"),
        ("saved --figure a.jpg", "end its name in"),
        ("saved --group a=b*", "matches none"),
    ],
)
def test_bad_input_is_refused(kabal, saved, arguments, cause):
    ran = kabal("report", *arguments.split())
    assert (ran.code, ran.out, cause in ran.err) == (2, "", True)
