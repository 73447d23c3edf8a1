"""The settings of a training run, and the tuned defaults."""

from dataclasses import dataclass, fields
from typing import Any

from kabal.core.errors import InputError, unknown
from kabal.games.layouts import Family
from kabal.games.rules import Rules


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    minutes: float | None = None
    """Train for this long by the clock, or"""
    steps: int | None = None
    """for this many card moves, which makes the run repeatable."""

    width: int = 32
    """Hidden units per rank."""
    depth: int = 1
    """Mixing layers."""

    envs: int = 256
    rollout: int = 16
    """Choices in each env between updates."""
    minibatch: int = 512
    learning_rate: float = 6e-3
    """Held for the first fifth of the run, then taken down to nothing."""
    weight_decay: float = 0.01
    gae_lambda: float = 0.4
    clip_range: float = 0.2
    sharpness: float = 200.0
    """How strongly the policy follows the critic at the start. PPO tunes it from there."""

    validation_deals: int = 1000

    def __post_init__(self) -> None:
        if (self.minutes is None) == (self.steps is None):
            raise InputError("a run needs either minutes or steps, not both")
        for name, value in vars(self).items():
            low, high = _LIMITS[name]
            if value is not None and not low <= value <= high:
                raise InputError(f"{name} must be from {low} to {high}, not {value}")
        if self.envs * self.rollout % self.minibatch:
            raise InputError(f"minibatch must divide envs × rollout, {self.envs * self.rollout}")


_LIMITS: dict[str, tuple[float, float]] = {
    "seed": (0, 2**63 - 1),
    "minutes": (0.001, 10**6),
    "steps": (1, 10**15),
    "width": (1, 1024),
    "depth": (1, 16),
    "envs": (1, 65_536),
    "rollout": (1, 1024),
    "minibatch": (2, 65_536),
    "learning_rate": (0, 1),
    "weight_decay": (0, 1),
    "gae_lambda": (0, 1),
    "clip_range": (0.001, 1),
    "sharpness": (0.001, 1000),
    "validation_deals": (1, 10**6),
}

DEFAULT_MINUTES = 3.0

# A Pyramid game has four times the choices of a Golf game, so credit must reach further back.
_BY_FAMILY: dict[Family, dict[str, Any]] = {Family.GOLF: {}, Family.PYRAMID: {"gae_lambda": 0.8}}


def settings_for(rules: Rules, **changes: Any) -> Settings:
    """The tuned settings for a game, with any changed. Values may be given as text."""
    values = _BY_FAMILY[rules.layout.family] | parsed(changes)
    if "steps" not in values:
        values.setdefault("minutes", DEFAULT_MINUTES)
    return Settings(**values)


def parsed(changes: dict[str, Any]) -> dict[str, Any]:
    """Changes to the settings as numbers. None stands for no change."""
    whole = {field.name: field.type in (int, int | None) for field in fields(Settings)}
    values = {}
    for name, given in changes.items():
        if name not in whole:
            raise unknown("setting", name, whole)
        try:
            if given is not None:
                values[name] = (int if whole[name] else float)(str(given))
        except ValueError:
            kind = "a whole number" if whole[name] else "a number"
            raise InputError(f"{name} must be {kind}, not {given!r}") from None
    return values
