"""Arrays in a file that NumPy loads without pickle."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from kabal.core.files import write_atomically


def write_arrays(path: Path, **arrays: Any) -> None:
    """A compressed .npz, whole or not at all."""
    packed = BytesIO()
    np.savez_compressed(packed, **arrays)
    write_atomically(path, packed.getvalue())
