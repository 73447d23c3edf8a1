"""Results must not depend on the processor. Numba's `generic` one has no AVX and no FMA."""

import os
import subprocess
import sys

PROGRAM = """
import hashlib
import numpy as np
from kabal.agents.planners.golf.estimate import _draw_value
from kabal.core.jit import kernel
from kabal.core.vectors import add_product, load, store

@kernel
def fuse(totals, numbers, vectors):
    for row in range(len(totals)):
        store(totals, row, add_product(load(totals, row), numbers[row], load(vectors, row)))

rng = np.random.default_rng(0)
totals, vectors = (rng.random((2, 5000, 8), np.float32) - 0.5) * rng.integers(3, size=(2, 5000, 8))
totals, vectors, numbers = totals.astype("f"), vectors.astype("f"), rng.random(5000, np.float32)
# Just under a tie, which a sum in doubles would first round to the tie, and then away from it.
totals[0], numbers[0], vectors[0] = 1 + 2**-23, 1 + 2**-23, 2**-24 * (1 - 2**-23)
fuse(totals, numbers, vectors)
rows = rng.random((500, 2, 16), np.float32)
draws = np.array([_draw_value(*row, np.float32(0.1), np.float32(0.3)) for row in rows])
print(totals[0, 0] == 1 + 2**-23, *(hashlib.sha256(a).hexdigest() for a in (totals, draws)))
"""


def test_sums_of_products_have_the_same_bits_on_any_processor():
    ours, generic = (
        subprocess.check_output([sys.executable, "-c", PROGRAM], env=os.environ | processor)
        for processor in ({}, {"NUMBA_CPU_NAME": "generic"})
    )
    assert ours == generic and ours.startswith(b"True")
