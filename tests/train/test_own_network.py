import csv
import json
import sys
from pathlib import Path

import pytest
import torch
from torch import nn

from kabal import Game, InputError, load_agent
from kabal.evaluate import evaluate
from kabal.train import RankGraph, train
from kabal.train.runs import run

TINY = {"envs": 16, "rollout": 8, "minibatch": 64, "validation_deals": 4}
FLAGS = ["--steps=6e2", *(f"--set={name}={value}" for name, value in TINY.items())]
MODULE = """
import torch
from torch import nn

class Net(nn.Module):
    "With buffers, dropout, layers that are lazy, unused or sparse, and a use of the cells."

    def __init__(self, rank_features, table_features, width=8):
        super().__init__()
        self.cells, self.unused = nn.Embedding(15, 4, sparse=True), nn.Linear(3, 3)
        self.strided = nn.Parameter(torch.randn(2, table_features).t() / 9)
        self.register_buffer("mask", torch.tensor([0, -torch.inf]))
        self.head = nn.Sequential(
            nn.LazyLinear(width), nn.BatchNorm1d(width), nn.Dropout(0.1), nn.Linear(width, 2)
        )

    def forward(self, ranks, table, cells):
        heads = self.head(torch.cat([ranks.mean(1), table, self.cells(cells).mean(1)], 1))
        return heads + table @ self.strided + self.mask.exp()

def wider(rank_features, table_features):
    return Net(rank_features, table_features, 9)
"""


@pytest.fixture(autouse=True)
def own_module(tmp_path, monkeypatch):
    (tmp_path / "nets.py").write_text(MODULE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("nets", None)


def weights(folder):
    with open(f"{folder}/weights.safetensors", "rb") as file:
        return file.read()


def test_it_resumes_to_the_weights_of_an_unbroken_run(monkeypatch):
    def stop(status):
        if status.progress > 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(run, "SAVE_SECONDS", 0)
    train("golf", "whole", network="nets:Net", steps=2000, **TINY)
    with pytest.raises(KeyboardInterrupt):
        train("golf", "broken", network="nets:Net", steps=2000, watch=stop, **TINY)
    assert weights("broken") != weights("whole")
    with pytest.raises(InputError, match="begun with the network 'nets:Net'; name it again"):
        train("golf", "broken", resume=True)
    train("golf", "broken", resume=True, network=sys.modules["nets"].Net)
    assert weights("broken") == weights("whole")


def test_dropout_does_not_disturb_the_ratio():
    train("golf", "run", network="nets:Net", steps=600, learning_rate=0, **TINY)
    for row in csv.DictReader(Path("run/log.csv").read_text().splitlines()):
        assert abs(float(row["approx_kl"])) < 1e-6 and float(row["clip_fraction"]) == 0


def test_the_shipped_architecture_can_be_rebuilt_from_public_names():
    class Rebuilt(RankGraph):
        def __init__(self, rank_features, table_features):
            super().__init__(rank_features, table_features, 8, 1)

    train("pyramid", "own", network=Rebuilt, steps=300, learning_rate=0, **TINY)
    train("pyramid", "built-in", width=8, depth=1, steps=300, learning_rate=0, **TINY)
    cells = [Game("pyramid", deal).observation() for deal in range(1, 9)]
    ours, theirs = (load_agent(n, "pyramid", network=Rebuilt) for n in ("own", "built-in"))
    assert ours.values(cells) == pytest.approx(theirs.values(cells), abs=1e-6)
    assert ours.values(cells).std() > 1e-4


def test_weights_trained_under_torch_compile_load_into_the_plain_module():
    def compiled(*sizes):
        return torch.compile(Faulty(*sizes), backend="eager")

    train("golf", "run", network=compiled, steps=200, **TINY)
    cells = [Game("golf", 1).observation()]
    plain, again = (load_agent("run", "golf", network=each) for each in (Faulty, compiled))
    assert plain.values(cells) == pytest.approx(again.values(cells))


def test_a_sweep_of_it_is_evaluated_searched_and_watched(kabal):
    network = ["--network", "nets:Net"]
    sweep = ["train", "golf", *network, "--jobs=1", "--out=runs"]
    assert kabal(*sweep, *FLAGS, "--seeds=0").code == 0
    assert kabal(*sweep, "--resume", "--seeds=0-1").code == 0
    agents = ["--agents=ppo,runs/seed-0,runs/seed-1,search:runs/seed-0", "--search-nodes=40"]
    ran = kabal("evaluate", "golf", *agents, "--deals=1-4", *network, "--out=results", "--json")
    assert [agent["illegal"] for agent in json.loads(ran.out)["agents"].values()] == [0] * 4
    groups = json.loads(kabal("compare", "results", "--json").out)["groups"]
    assert [group["agents"] for group in groups.values()] == [["runs/seed-0", "runs/seed-1"]]
    for source in ("golf", "results"):
        assert "runs/seed-1: lost" in kabal("watch", source, "--agents=runs/seed-1", *network).out


def test_a_saved_folder_never_causes_an_import():
    train("golf", "run", network="nets:Net", steps=200, **TINY)
    del sys.modules["nets"]
    with pytest.raises(InputError, match="network of its own, 'nets:Net'; name it again"):
        load_agent("run", "golf")
    assert "nets" not in sys.modules
    with pytest.raises(
        InputError, match="nets:wider does not fit the weights in run: size mismatch"
    ):
        load_agent("run", "golf", network="nets:wider")


class Plain(nn.Module):
    """An MLP on the raw cells of Golf, which hardly ever wins."""

    def __init__(self, rank_features, table_features):
        super().__init__()
        self.cells = nn.EmbeddingBag(119 * 15, 64, mode="sum")
        self.head = nn.Sequential(nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 2))
        nn.init.normal_(self.cells.weight, std=0.05)

    def forward(self, ranks, table, cells):
        return self.head(self.cells(cells + 15 * torch.arange(119)))


def test_a_network_that_learns_slowly_plays_its_games_out_and_learns_to_clear_cards():
    status = train("golf", "run", network=Plain, steps=180_000, validation_deals=1)
    mine = evaluate("golf", ["run"], "1000001-1000100", network=Plain, jobs=1).agents["run"]
    assert status.steps > 30 * status.games and mine.cards_left < 13


class Faulty(nn.Module):
    fault = None

    def __init__(self, rank_features, table_features):
        super().__init__()
        self.layer = nn.Linear(table_features, 2)

    def forward(self, ranks, table, cells):
        return (Faulty.fault or torch.clone)(self.layer(table))


def broken_backward(heads):
    if heads.requires_grad:
        heads.register_hook(lambda _: 1 / 0)
    return heads


def altered(change):
    def network(*sizes):
        module = Faulty(*sizes)
        module.register_forward_hook(lambda _module, _inputs, heads: change(heads))
        return module

    return network


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda heads: heads[:, 0], r"returned shape \(\d+,\) instead of"),
        (lambda heads: heads.unbind(1), "returned tuple instead of"),
        (lambda heads: heads * torch.nan, "returned NaN"),
        (lambda heads: heads + (heads * 0).sqrt(), "returned NaN|has weights that are NaN"),
        (lambda heads: 1 / 0, r"raised ZeroDivisionError.*test_own_network.py, line"),
        (torch.detach, "returned a tensor that is detached"),
        (broken_backward, "raised ZeroDivisionError.*in its backward pass"),
    ],
)
def test_a_fault_is_named_and_leaves_the_last_checkpoint_whole(monkeypatch, fault, cause):
    def spoil(status):
        if status.progress > 0.5:
            monkeypatch.setattr(Faulty, "fault", fault)

    monkeypatch.setattr(run, "SAVE_SECONDS", 0)
    with pytest.raises(InputError, match=f"the network .*:Faulty ({cause})"):
        train("golf", "run", network=Faulty, steps=1500, watch=spoil, **TINY)
    Faulty.fault = None
    train("golf", "run", network=Faulty, resume=True)
    train("golf", "whole", network=Faulty, steps=1500, **TINY)
    assert weights("run") == weights("whole")


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (lambda: None, r"TypeError.*called with \(rank_features, table_features\)"),
        (lambda *_: 3, "returned int, not a torch.nn.Module"),
        (nn.Linear(2, 2), "is a network already"),
        ("nets:Gone", "nets has no 'Gone'; it defines Net, wider"),
        (altered(torch.detach), "detached from its parameters"),
        (altered(broken_backward), "in its backward pass"),
        (altered(lambda heads: heads + torch.randn_like(heads)), "different answers for one"),
        (lambda *sizes: Faulty(*sizes).bfloat16(), "(?i)bfloat16"),
    ],
)
def test_a_bad_network_is_refused_before_an_old_run_is_touched(network, cause):
    train("golf", "run", steps=200, **TINY)
    before = weights("run")
    with pytest.raises(InputError, match=cause):
        train("golf", "run", network=network, overwrite=True)
    assert weights("run") == before


def test_a_run_that_fails_before_its_first_save_leaves_the_old_run_whole(monkeypatch):
    train("golf", "run", steps=200, **TINY)
    before = {path: path.read_bytes() for path in Path("run").glob("[a-z]*")}

    def spoil(_):
        monkeypatch.setattr(Faulty, "fault", torch.detach)

    with pytest.raises(InputError, match="detached"):
        train("golf", "run", network=Faulty, overwrite=True, steps=1500, watch=spoil, **TINY)
    assert {path: path.read_bytes() for path in Path("run").glob("[a-z]*")} == before
