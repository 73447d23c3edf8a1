import json

import numpy as np
import pytest
from scipy import stats

from kabal.agents.networks.mixer import MIXER
from kabal.agents.networks.weights import Shape, Trained, save_weights
from kabal.core.errors import InputError
from kabal.evaluate import evaluate
from kabal.evaluate.reports.comparing import compare
from kabal.games.cards import card_names
from kabal.games.catalogue import rules_for


def greedy(deals="1-200", game="putt-putt", **options):
    return evaluate(game, "greedy", deals, **options)


def test_two_folders_are_paired_by_deal(kabal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    a, b = greedy(out="a").won("greedy"), greedy(out="b", seed=1).won("greedy")
    (pair,) = json.loads(kabal("compare", "a", "b", "--json").out)["pairs"]
    fewer, more = sorted([int((a & ~b).sum()), int((b & ~a).sum())])
    assert {pair["first"], pair["second"]} == {"a:greedy", "b:greedy"}
    assert (pair["only_first"], pair["only_second"]) == (more, fewer)
    assert pair["difference"] == pytest.approx((more - fewer) / 200)
    assert pair["p_value"] == pytest.approx(stats.binomtest(more, more + fewer).pvalue)
    (row,) = (row for row in kabal("compare", "a", "b").out.splitlines() if "McNemar" in row)
    assert (row.split()[2], row.split()[-1]) == (f"{(more - fewer) / 2:+.2f}", f"{more}:{fewer}")
    assert more > fewer


def test_deals_are_matched_by_their_cards_and_only_shared_ones_count(tmp_path):
    numbered = evaluate("putt-putt", "solver", "1-6")
    cards = numbered.spec.deals.cards([5, 0, 3])
    (tmp_path / "some.txt").write_text("\n".join(map(card_names, cards)))
    report = compare({"a": numbered, "b": evaluate("putt-putt", "solver", tmp_path / "some.txt")})
    assert report["deals"] == 3
    assert (report["pairs"][0]["only_first"], report["pairs"][0]["only_second"]) == (0, 0)


def test_a_groups_interval_is_over_its_seeds_and_its_deals():
    results = {f"run{seed}": greedy(seed=seed) for seed in range(4)}
    won = np.hstack([result.won("greedy") for result in results.values()])
    results["base"] = evaluate("putt-putt", "random", "1-200")
    report = compare(results, {"runs": "run*"})
    widths = [np.ptp(stats.ttest_1samp(won.mean(axis), 0).confidence_interval()) for axis in (0, 1)]
    (pair,) = report["pairs"]
    assert (pair["first"], pair["test"]) == ("runs", "t over seeds and deals")
    assert report["groups"]["runs"]["deviation"] == pytest.approx(stats.tstd(won.mean(axis=0)))
    for interval in (report["groups"]["runs"]["interval"], pair["interval"]):
        assert np.ptp(interval) == pytest.approx(np.hypot(*widths), rel=0.1)


def test_runs_trained_alike_but_for_the_seed_group_themselves(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rules, random = rules_for("putt-putt"), np.random.default_rng(0)
    shape = Shape(MIXER, 2, 1)
    runs = {"seed-0": (0, 100), "seed-1": (1, 100), "longer": (2, 900)}
    for name, (seed, steps) in runs.items():
        (tmp_path / name).mkdir()
        sizes = shape.tensors(rules.layout.family)
        weights = {key: random.random(size, np.float32) for key, size in sizes.items()}
        trained = Trained(
            rules, "win", "memory", shape, weights, np.zeros(1, np.float32), 1, False, False
        )
        save_weights(tmp_path / name, trained, {})
        run = {"rules": rules.to_json(), "settings": {"seed": seed, "steps": steps}}
        (tmp_path / name / "run.json").write_text(json.dumps(run))
    report = compare({"all": evaluate(rules, list(runs), "1-5")})
    assert report["groups"]["seed-*"]["agents"] == ["seed-0", "seed-1"]
    assert [{pair["first"], pair["second"]} for pair in report["pairs"]] == [{"seed-*", "longer"}]
    searched = evaluate(rules, ["seed-0", "search:seed-1"], "1-1", search_nodes=1)
    assert not compare({"all": searched})["groups"]


def test_reshuffles_are_compared_with_tableaux_as_the_sample():
    result = evaluate("putt-putt", ["greedy", "random"], "1-20", reshuffles=5)
    (pair,) = compare({"a": result})["pairs"]
    rates = [np.mean(result.won(name), axis=1) for name in ("greedy", "random")]
    ends = [np.append(np.subtract(*rates), bound) for bound in (-1, 1)]
    low, high = (stats.ttest_1samp(gaps, 0).confidence_interval() for gaps in ends)
    assert pair["interval"] == pytest.approx((low.low, high.high))


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"game": "golf"}, "different rules.*putt-putt.*golf"),
        ({"deals": "fresh:200"}, "no deal in common"),
        ({"reshuffles": 2}, "did not play the same stocks"),
    ],
)
def test_results_that_do_not_pair_are_refused(other, cause):
    with pytest.raises(InputError, match=cause):
        compare({"a": greedy(), "b": greedy(**other)})


def test_a_game_is_its_rules_and_not_its_name():
    report = compare({"a": greedy(), "b": greedy(game="golf", kings="wrap")})
    assert report["pairs"][0]["difference"] == 0


def test_scores_are_paired_by_deal_and_the_solver_has_none():
    result = evaluate("putt-putt", ["greedy", "random", "solver"], "1-30")
    ours, theirs, _ = result.rows()["score"].reshape(3, -1)
    tested, *with_the_solver = (pair["score"] for pair in compare({"a": result})["pairs"])
    assert tested["difference"] == pytest.approx((ours - theirs).mean())
    assert tested["interval"] == pytest.approx(stats.ttest_rel(ours, theirs).confidence_interval())
    assert with_the_solver == [None, None]


def test_each_seed_can_be_paired_too():
    results = {"run0": greedy(), "run1": greedy(seed=1), "base": greedy(seed=2)}
    pairs = compare(results, {"runs": "run*"}, each_seed=True)["pairs"]
    assert [sorted(p[side].split(":")[0] for side in ("first", "second")) for p in pairs] == [
        ["run0", "run1"],
        ["base", "run0"],
        ["base", "run1"],
        ["base", "runs"],
    ]


def test_seeds_that_tie_exactly_still_have_the_luck_of_the_deals():
    report = compare({"run0": greedy(), "run1": greedy(), "base": greedy(seed=2)}, {"runs": "run*"})
    assert report["groups"]["runs"]["interval"] == report["agents"]["run0:greedy"]["interval"]
    assert report["pairs"][0]["p_value"] > 0.05


def test_undecided_games_prove_no_difference():
    result = evaluate("putt-putt", ["greedy", "solver"], "1-200", nodes=1)
    (pair,) = compare({"a": result})["pairs"]
    assert (pair["first"], pair["p_value"]) == ("greedy", 1)
    assert pair["interval"][0] < 0 < pair["difference"]
