"""The settings of a training run, and the tuned defaults."""

from dataclasses import asdict, dataclass, field, fields
from decimal import Decimal, InvalidOperation
from typing import Any

from kabal.agents.custom import NetworkSpec
from kabal.agents.networks.compiled_ranks import GRAPH
from kabal.agents.networks.growing import GROWS
from kabal.agents.networks.mixer import MIXER
from kabal.agents.networks.objective import OBJECTIVES
from kabal.agents.networks.weights import MAX_DEPTH, MAX_WIDTH, TRAINABLE, Shape, Trained
from kabal.core.errors import InputError, unknown
from kabal.games.engine.views import MEMORY, checked_view
from kabal.games.layouts import Family
from kabal.games.rules import Rules

DEFAULT_MINUTES = 3.0
BUDGETS = ("minutes", "steps", "games")
INHERITED = ("objective", "view", "depth", "long_choices", "sharpness", "shaping")
"""What a run takes from the agent that it begins with, unless it is told otherwise."""


def _setting(default: float | None, low: float, high: float, meaning: str = "") -> Any:
    return field(default=default, metadata={"limits": (low, high), "meaning": meaning})


@dataclass(frozen=True)
class Settings:
    """Those before `architecture` have flags of their own, or are not the user's to set."""

    seed: int = _setting(0, 0, 2**63 - 1)
    minutes: float | None = _setting(None, 0.001, 10**6)
    steps: int | None = _setting(None, 1, 10**15)
    games: int | None = _setting(None, 1, 10**15)
    validate_every: int | None = _setting(None, 1, 10**15)
    objective: str = "win"
    view: str = MEMORY
    init: str | None = None
    deals: str | None = None
    deals_sha256: str | None = None
    """Tells whether a file still holds the deals that the run began with."""

    architecture: str = field(default=GRAPH, metadata={"meaning": f"One of {', '.join(TRAINABLE)}"})
    width: int = _setting(32, 1, MAX_WIDTH, "The network's hidden units per node")
    depth: int = _setting(2, 1, MAX_DEPTH, "The network's rounds of messages between the nodes")
    mirror: int = _setting(1, 0, 1, "1 ties rank-graph to its mirror image, in the Golf family")
    long_choices: int = _setting(1, 0, 1, "1 lets a choice in Pyramid draw through known cards")

    envs: int = _setting(256, 1, 65_536, "Games played at once")
    rollout: int = _setting(4, 1, 1024, "Choices in each env between updates")
    minibatch: int = _setting(256, 2, 65_536, "The most positions in one gradient step")
    epochs: int = _setting(1, 1, 100, "Passes over each rollout")
    learning_rate: float = _setting(8e-3, 0, 1, "Held for a fifth of the run, then taken to zero")
    weight_decay: float = _setting(0.01, 0, 1, "Decay of the hidden layers' weights")
    gae_lambda: float = _setting(0.4, 0, 1, "The lambda of the critic's returns")
    clip_range: float = _setting(0.2, 0.001, 1, "How far from 1 PPO lets the probability ratio go")
    policy_weight: float = _setting(2.0, 0, 1000, "The weight of the policy loss, which may be 0")
    value_weight: float = _setting(1.0, 0, 1000, "The weight of the value loss, which may be 0")
    sharpness: float = _setting(3.0, 0.001, 1000, "The value logit's factor in the policy's logit")
    shaping: float = _setting(0.3, 0, 1, "The least share of the run in which near misses pay")
    shaping_wins: int = _setting(200, 0, 10**15, "They also pay until this many games are won")
    resign: float = _setting(0.015, 0, 0.5, "Most training games are given up below this value")
    resign_ratio: float = _setting(
        4, 0, 1000, "But only if the mean value is this many times theirs"
    )

    validation_deals: int = _setting(1000, 1, 10**6, "Deals played for each point of the curve")

    def __post_init__(self) -> None:
        if sum(getattr(self, budget) is not None for budget in BUDGETS) != 1:
            raise InputError("a run needs just one of minutes, steps and games")
        if self.objective not in OBJECTIVES:
            raise unknown("objective", self.objective, OBJECTIVES)
        checked_view(self.view)
        if self.architecture not in (*TRAINABLE, MIXER):  # the last only in a resumed run
            raise unknown("architecture", self.architecture, TRAINABLE)
        for setting in fields(self):
            value = getattr(self, setting.name)
            if "limits" in setting.metadata and value is not None:
                low, high = setting.metadata["limits"]
                if not low <= value <= high:
                    raise InputError(f"{setting.name} must be from {low} to {high}, not {value}")
        if not (self.policy_weight or self.value_weight):
            raise InputError("with policy_weight and value_weight both 0, nothing would be learnt")

    def progress(self, seconds: float, steps: int, games: int) -> float:
        """The share of the budget that these have spent."""
        if self.minutes:
            return min(1, seconds / 60 / self.minutes)
        return min(1, steps / self.steps if self.steps else games / (self.games or 1))

    def learning_rate_at(self, progress_remaining: float) -> float:
        """A schedule in the form that Stable-Baselines3 takes."""
        return self.learning_rate * min(1, progress_remaining / 0.8)


# A Pyramid game has four times the choices of a Golf game, so credit must reach further back.
_FOR_PYRAMID: dict[str, Any] = {"gae_lambda": 0.7}
# A point of the score is a small step in the value logit, so the policy must be sharper.
_FOR_THE_SCORE: dict[str, Any] = {"sharpness": 12.0, "policy_weight": 0.5, "resign": 0.0}
# An agent that wins already needs no shaping, and large steps would undo what it knows.
_FOR_INIT: dict[str, Any] = {"learning_rate": 1e-3, "shaping": 0.0}


def settings_for(rules: Rules, **changes: Any) -> Settings:
    """The tuned settings for a new run, with any changed. Values may be given as text."""
    values = parsed(changes)
    if values.get("architecture", GRAPH) not in TRAINABLE:
        raise unknown("architecture", values["architecture"], TRAINABLE)
    if rules.layout.family == Family.PYRAMID:
        values = _FOR_PYRAMID | values
    if values.get("objective") == "score":
        values = _FOR_THE_SCORE | values
    if "init" in values:
        values = _FOR_INIT | values
    if not values.keys() & set(BUDGETS):
        values["minutes"] = DEFAULT_MINUTES
    return Settings(**values)


def inherited(
    start: Trained, network: NetworkSpec | None, changes: dict[str, Any]
) -> dict[str, Any]:
    """A run that begins with trained weights goes on in their manner, unless it is told not to."""
    changes, shape = parsed(changes), start.network
    manner: dict[str, Any] = {"objective": start.objective, "view": start.view}
    manner["long_choices"] = int(start.long_choices)
    match start.runs:
        case [*_, {"shaped": True}]:  # it has not learnt to win yet
            manner["shaping"] = Settings.shaping
    if not isinstance(shape, Shape):
        if not network:
            raise InputError(f"{changes['init']} has the network {shape!r}; name it with --network")
        return manner | {"sharpness": round(start.sharpness, 4)} | changes
    if shape.architecture not in TRAINABLE:
        raise InputError(f"{changes['init']} is a {shape.architecture}, which can only be resumed")
    fixed = asdict(shape)
    if (shape.architecture, changes.get("architecture")) == GROWS:
        fixed |= {"architecture": GROWS[1], "depth": max(shape.depth, changes.get("depth", 0))}
    for name, value in fixed.items():
        if changes.get(name, value) != value:
            raise InputError(f"{changes['init']} has {name}={value}, which --init cannot change")
    return manner | fixed | changes


def settings_table() -> list[tuple[str, str, str]]:
    """The name, default and meaning of each setting that is changed with `--set`."""
    rows = []
    cases = {"in Pyramid": _FOR_PYRAMID, "for the score": _FOR_THE_SCORE, "with --init": _FOR_INIT}
    for setting in fields(Settings):
        if meaning := setting.metadata.get("meaning"):
            default = str(setting.default).removesuffix(".0")
            for when, changes in cases.items():
                default += f"; {changes[setting.name]:g} {when}" if setting.name in changes else ""
            rows.append((setting.name, default, meaning))
    return rows


def parsed(changes: dict[str, Any]) -> dict[str, Any]:
    """Changes to the settings, each of its own type. None stands for no change."""
    types = {setting.name: setting.type for setting in fields(Settings)}
    values: dict[str, Any] = {}
    for name, given in changes.items():
        if name not in types:
            raise unknown("setting", name, types)
        if given is not None:
            text, whole = types[name] in (str, str | None), types[name] in (int, int | None)
            values[name] = str(given) if text else _number(name, given, whole)
    return values


def _number(name: str, given: object, whole: bool) -> float:
    """A whole number may be written as `1e6`."""
    try:
        number = Decimal(str(given))
        if not whole:
            return float(number)
        if number.is_finite() and number.adjusted() < 30 and number == int(number):
            return int(number)
    except (InvalidOperation, ValueError):
        pass
    raise InputError(f"{name} must be {'a whole number' if whole else 'a number'}, not {given!r}")
