"""Saved weights depend on these numbers. Add versions beside them; never change them."""

from pathlib import Path

import numpy as np
import pytest

from kabal import GAMES, afterstates


@pytest.mark.parametrize("game", GAMES)
def test_version_1_of_the_features_is_what_the_first_weights_were_trained_on(game):
    with np.load(Path(__file__).with_name("features-1.npz")) as golden:
        ranks, table = afterstates(game, golden[f"{game}/observations"]).features()
        np.testing.assert_allclose(ranks, golden[f"{game}/ranks"], atol=1e-6, strict=True)
        np.testing.assert_allclose(table, golden[f"{game}/table"], atol=1e-6, strict=True)
