"""The settings of a training run, and the tuned defaults."""

from dataclasses import dataclass, field, fields
from decimal import Decimal, InvalidOperation
from typing import Any

from kabal.agents.ppo.network import ARCHITECTURES, GraphShape, Shape
from kabal.agents.ppo.objective import OBJECTIVES
from kabal.core.errors import InputError, unknown
from kabal.games.engine.views import MEMORY, checked_view
from kabal.games.layouts import Family
from kabal.games.rules import Rules

DEFAULT_MINUTES = 3.0


def _setting(default: float | None, low: float, high: float, meaning: str) -> Any:
    return field(default=default, metadata={"limits": (low, high), "meaning": meaning})


@dataclass(frozen=True)
class Settings:
    seed: int = _setting(0, 0, 2**63 - 1, "The run's seed")
    minutes: float | None = _setting(None, 0.001, 10**6, "Train for this long by the clock")
    steps: int | None = _setting(None, 1, 10**15, "Or for this many card moves")
    objective: str = "win"
    view: str = MEMORY

    architecture: str = field(default=Shape.name, metadata={"meaning": f"Or {GraphShape.name}"})
    width: int = _setting(32, 1, 1024, "Its hidden units per rank")
    depth: int = _setting(1, 1, 16, "Its layers in which the ranks see each other")
    mirror: int = _setting(0, 0, 1, "1 ties a rank-graph to its mirror image, in Golf")
    luck: int = _setting(0, 0, 1, "1 has a rank-graph learn the luck of each draw")
    long_choices: int = _setting(0, 0, 1, "1 lets a choice in Pyramid draw through known cards")

    envs: int = _setting(256, 1, 65_536, "Games played at once")
    rollout: int = _setting(8, 1, 1024, "Choices in each env between updates")
    minibatch: int = _setting(512, 2, 65_536, "Choices per gradient step; divides envs × rollout")
    epochs: int = _setting(1, 1, 100, "Passes over each rollout")
    learning_rate: float = _setting(8e-3, 0, 1, "Held for a fifth of the run, then taken to zero")
    weight_decay: float = _setting(0.01, 0, 1, "On the hidden layers")
    gae_lambda: float = _setting(0.4, 0, 1, "GAE's lambda")
    clip_range: float = _setting(0.2, 0.001, 1, "PPO's clipping of the probability ratio")
    policy_weight: float = _setting(0.01, 0, 1000, "Of the clipped policy loss; may be 0")
    policy_start: float = _setting(0.0, 0, 0.95, "The share of the run before that loss is on")
    value_weight: float = _setting(1.0, 0, 1000, "Of the value loss, a cross-entropy; may be 0")
    sharpness: float = _setting(
        50.0, 0.001, 1000, "Of the softmax over values, at first; it is learnt"
    )
    shaping: float = _setting(0.5, 0.001, 1, "The share of the run in which near misses pay")
    resign: float = _setting(0.0, 0, 0.5, "Most training games are given up below this value")

    validation_deals: int = _setting(1000, 1, 10**6, "Played now and then, and at the end")

    def __post_init__(self) -> None:
        if (self.minutes is None) == (self.steps is None):
            raise InputError("a run needs either minutes or steps, not both")
        if self.objective not in OBJECTIVES:
            raise unknown("objective", self.objective, OBJECTIVES)
        checked_view(self.view)
        if self.architecture not in ARCHITECTURES:
            raise unknown("architecture", self.architecture, ARCHITECTURES)
        if (self.mirror or self.luck) and self.architecture != GraphShape.name:
            raise InputError(f"mirror and luck need architecture={GraphShape.name}")
        for setting in fields(self):
            value = getattr(self, setting.name)
            if "limits" in setting.metadata and value is not None:
                low, high = setting.metadata["limits"]
                if not low <= value <= high:
                    raise InputError(f"{setting.name} must be from {low} to {high}, not {value}")
        if self.envs * self.rollout % self.minibatch:
            raise InputError(f"minibatch must divide envs × rollout, {self.envs * self.rollout}")
        if not (self.policy_weight or self.value_weight):
            raise InputError("with policy_weight and value_weight both 0, nothing would be learnt")
        if self.policy_start and not self.value_weight:
            raise InputError("with value_weight 0, nothing would be learnt before policy_start")


# A Pyramid game has four times the choices of a Golf game, so credit must reach further back.
_FOR_PYRAMID: dict[str, Any] = {"gae_lambda": 0.7}
# A point of the score is a small step in the value logit, so the policy must be sharper.
_FOR_THE_SCORE: dict[str, Any] = {"sharpness": 200.0, "policy_weight": 0.002}
_FOR_THE_GRAPH: dict[str, Any] = {"depth": 2, "mirror": 1, "luck": 1, "long_choices": 1}
_FOR_THE_GRAPH |= {"minibatch": 256, "epochs": 2, "policy_start": 0.8, "shaping": 0.15}
_FOR_THE_GRAPH |= {"resign": 0.015}


def settings_for(rules: Rules, **changes: Any) -> Settings:
    """The tuned settings for a game, with any changed. Values may be given as text."""
    values = parsed(changes)
    if rules.layout.family == Family.PYRAMID:
        values = _FOR_PYRAMID | values
    if values.get("objective") == "score":
        values = _FOR_THE_SCORE | values
    if values.get("architecture") == GraphShape.name:
        values = _FOR_THE_GRAPH | values
    if "steps" not in values:
        values.setdefault("minutes", DEFAULT_MINUTES)
    return Settings(**values)


def settings_table() -> list[tuple[str, str, str]]:
    """The name, default and meaning of each setting that has no flag of its own."""
    rows = []
    cases = [(_FOR_PYRAMID, "in Pyramid"), (_FOR_THE_SCORE, "for the score")]
    cases += [(_FOR_THE_GRAPH, f"for {GraphShape.name}")]
    for setting in fields(Settings):
        if setting.name not in ("seed", "minutes", "steps", "objective", "view"):
            default = format(setting.default, "" if setting.type is str else "g")
            for changes, when in cases:
                default += f"; {changes[setting.name]:g} {when}" if setting.name in changes else ""
            rows.append((setting.name, default, setting.metadata["meaning"]))
    return rows


def parsed(changes: dict[str, Any]) -> dict[str, Any]:
    """Changes to the settings, each of its own type. None stands for no change."""
    types = {setting.name: setting.type for setting in fields(Settings)}
    values: dict[str, Any] = {}
    for name, given in changes.items():
        if name not in types:
            raise unknown("setting", name, types)
        if given is not None:
            whole = types[name] in (int, int | None)
            values[name] = str(given) if types[name] is str else _number(name, given, whole)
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
