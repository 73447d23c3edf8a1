import csv
import json
import sys
from pathlib import Path

import numpy as np
import pytest

from kabal import InputError
from kabal.evaluate import regret

POLICY = """
from pathlib import Path

def act(observations, masks):
    with open("calls.txt", "a") as calls:
        calls.writelines(f"{row.tolist()}\\n" for row in observations)
    if Path("fail").exists() and len(Path("calls.txt").read_text().splitlines()) == 41:
        raise (KeyboardInterrupt if Path("fail").read_text() else OSError)("rate limit")
    return (masks * [1, 2, 3, 4, 5, 6, 7, 8][:: -1 if Path("model").exists() else 1]).argmax(1)
"""


@pytest.fixture
def ask(kabal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("paid.py").write_text(POLICY)

    def run(*more, agents="paid:act", out="out"):
        Path("calls.txt").write_text("")
        sys.modules.pop("paid", None)
        command = f"regret putt-putt --positions=60 --json --agents={agents} --out={out}"
        return kabal(*command.split(), *more)

    yield run
    sys.modules.pop("paid", None)


def calls():
    return Path("calls.txt").read_text().splitlines()


def stop_midway(ask, how=""):
    Path("fail").write_text(how)
    assert ask().code == (130 if how else 2)
    Path("fail").unlink()
    return calls()


@pytest.mark.parametrize("how", ["", "interrupt"])
def test_a_run_that_its_user_vouches_for_goes_on_without_asking_twice(ask, how):
    answered = stop_midway(ask, how)[:-1]
    with next(Path("out").glob("unfinished-*")).open("a") as rows:
        rows.write("paid:act,12")  # as a kill leaves it
    resumed = ask("--resume")
    assert (len(calls()), len({*answered, *calls()})) == (20, 60)
    assert "40 of 60 kept" in resumed.err
    assert resumed.out == ask(out="fresh").out
    assert Path("out/answers.csv").read_text() == Path("fresh/answers.csv").read_text()


def test_a_stopped_policy_whose_model_has_changed_is_refused(ask):
    stop_midway(ask)
    Path("model").write_text("")
    ran = ask()
    assert (ran.code, ran.out, "no longer plays the moves" in ran.err) == (2, "", True)
    Path("model").unlink()
    assert ask().out == ask(out="fresh").out


def test_the_rows_add_up_to_the_figure_and_the_keys_are_those_of_a_whole_run(ask, kabal):
    found = json.loads(ask(agents="greedy").out)
    rows = list(csv.DictReader(Path("out/answers.csv").read_text().splitlines()))
    total = sum(float(row["regret"]) * float(row["weight"]) for row in rows)
    assert (len(rows), total) == (60, pytest.approx(found["agents"]["greedy"]["regret"]))
    assert found == json.loads(Path("out/regret.json").read_text())
    assert found == json.loads(kabal("regret", "out", "--json").out)
    whole = json.loads(kabal("regret", "putt-putt", "--agents=greedy", "--json").out)
    assert [*found, *found["agents"]["greedy"]] == [*whole, *whole["agents"]["greedy"]]


def test_another_agents_run_in_between_does_not_make_it_ask_twice(ask):
    stop_midway(ask)
    assert list(json.loads(ask(agents="greedy").out)["agents"]) == ["greedy"]
    assert (ask("--resume").code, len(calls())) == (0, 20)


def test_a_policy_that_samples_goes_on_only_if_its_user_vouches_for_it(tmp_path):
    asked, random = [], np.random.default_rng(0)

    def sampling(observations, masks):
        asked.append(bytes(observations))
        if len(asked) == 21:
            raise OSError("rate limit")
        return (masks * random.random(masks.shape)).argmax(axis=1)

    assert regret("putt-putt", sampling, positions=30, out=tmp_path).failed
    with pytest.raises(InputError, match="pass --resume"):
        regret("putt-putt", sampling, positions=30, out=tmp_path)
    checked = len(asked)
    assert regret("putt-putt", sampling, positions=30, out=tmp_path, resume=True).agents
    assert (len(asked) - checked, len(set(asked))) == (10, 30)


def test_a_mended_policy_keeps_its_answers_only_if_the_first_are_the_same(ask):
    stop_midway(ask)
    Path("paid.py").write_text(POLICY.replace("argmax", "argmin"))
    assert "no longer plays" in ask().err
    Path("paid.py").write_text(POLICY + "# with retries\n")
    assert (ask().code, len(calls())) == (0, 40 + 20)


@pytest.mark.parametrize(("file", "text"), [("model", ""), ("paid.py", POLICY + "# new\n")])
def test_a_changed_policys_finished_answers_are_not_given_as_current(ask, file, text):
    ask(agents="paid:act,greedy")
    assert (ask().code, len(calls())) == (0, 60)
    before = Path("out/answers.csv").read_text()
    Path(file).write_text(text)
    ran = ask()
    assert (ran.code, ran.out, "pass --resume" in " ".join(ran.err.split())) == (2, "", True)
    ran = ask(agents="random")
    assert ("saved earlier: paid:act, greedy" in ran.err, calls()) == (True, [])
    assert list(json.loads(ask("--overwrite").out)["agents"]) == ["greedy", "random", "paid:act"]
    assert len(calls()) == 60
    assert Path("out/replaced-1/answers.csv").read_text().startswith(before)


def test_another_sample_and_edited_rows_are_refused_and_stay(ask):
    ask()
    assert "differs in its seed" in ask("--seed=1").err
    edited = Path("out/answers.csv").read_text().replace("\n", "\r\n").encode()
    Path("out/answers.csv").write_bytes(edited)
    assert "has changed since" in ask("--overwrite").err
    assert (Path("out/answers.csv").read_bytes(), calls()) == (edited, [])


@pytest.mark.parametrize("name", ["answers.csv", "regret.json"])
def test_a_file_of_the_users_is_not_replaced(ask, name):
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    assert "did not write" in ask("--overwrite").err
    assert Path("out", name).read_text() == "mine"


def test_a_saved_evaluation_is_set_aside_only_when_asked(ask, kabal):
    kabal("evaluate", "golf", "--agents=greedy", "--deals=1-3", "--out=out")
    assert "holds an evaluation" in ask().err
    assert ask("--overwrite").code == 0 and Path("out/replaced-1/games.csv").exists()
