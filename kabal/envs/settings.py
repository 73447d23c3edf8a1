"""The settings of an env, single or batched: what may be read, changed and saved."""

import os
from enum import Enum
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec

from kabal.deals.sets import DealSpec, FreshDeals, NumberedDeals, deal_set, never_fresh
from kabal.envs.state import BatchState
from kabal.games.catalogue import changed_switches, game_name
from kabal.games.rules import Rules


def _fixed(name: str) -> Any:
    """A plain attribute would take a new value, and the env would go on by the old one."""

    def refuse(env: "Settings", value: object) -> None:
        raise AttributeError(f"{name} is fixed when an env is made; only deals can be changed")

    return property(lambda env: getattr(env._batch, name), refuse)


class Settings:
    rules: Rules = _fixed("rules")
    reward: str = _fixed("reward")
    on_illegal: str = _fixed("on_illegal")
    view: str = _fixed("view")
    _batch: BatchState
    _spec: EnvSpec | None = None

    @property
    def deals(self) -> DealSpec | None:
        """Where the next games come from. Those in play go on."""
        return self._deals

    @deals.setter
    def deals(self, given: DealSpec | None) -> None:
        deals = None if given is None else never_fresh(deal_set(self.rules.layout, given))
        self._batch.deal_from(deals)
        numbers = isinstance(deals, NumberedDeals) and not isinstance(given, str)
        if deals and (numbers or isinstance(deals, FreshDeals)):
            given = deals.name
        # As text, a file called 617 would be that deal.
        self._deals = os.path.abspath(given) if isinstance(given, os.PathLike) else given
        if self._spec:
            self._spec.kwargs["deals"] = self._deals

    @property
    def spec(self) -> EnvSpec | None:
        """Its arguments are in forms that JSON holds, since Minari saves an env so."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        self._spec = spec
        if spec is None:
            return
        spec.kwargs = {name: _plain(value) for name, value in spec.kwargs.items()}
        if "deals" in spec.kwargs:
            spec.kwargs["deals"] = self._deals
        if isinstance(spec.kwargs.get("game"), Rules):
            game = game_name(self.rules)
            spec.kwargs |= {"game": game, **changed_switches(self.rules, game)}


def _plain(value: object) -> object:
    if isinstance(value, Enum):
        return value.value
    return value.item() if isinstance(value, np.generic) else value
