"""The cases of sparse_bench.c, in SciPy and in CuPy, which calls cuSPARSE."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

from compare import Cases

WIDE = 16


def structure(np: Any, regular: bool, n: int) -> tuple[Any, Any]:
    """The columns and the rows' starts."""
    rows = np.arange(n)
    lengths = np.full(n, 9) if regular else 1 + n // 2 // (1 + rows * 40503 % n)
    starts = np.pad(np.cumsum(lengths), (1, 0))
    entries = np.arange(int(starts[-1]))
    row = np.searchsorted(starts, entries, "right") - 1
    k = entries - starts[row]
    if regular:
        columns = (row + n + (k // 3 - 1) * 1024 + k % 3 - 1) % n
    else:
        gap = n // lengths[row]
        columns = k * gap + ((row + 31 * k) * 2654435761 >> 8) % gap
    return columns.astype("int32"), starts.astype("int32")


def cases(gpu: bool) -> Cases:
    xp = importlib.import_module("cupy" if gpu else "numpy")
    sparse = importlib.import_module("cupyx.scipy.sparse" if gpu else "scipy.sparse")

    def make(regular: bool, dtype: str, width: int, transpose: bool) -> Callable[[], object]:
        n = (1 << 23 if gpu else 1 << 19) // (4 if width > 1 else 1)
        columns, starts = structure(xp, regular, n)
        matrix = sparse.csr_matrix((xp.random.rand(len(columns)).astype(dtype), columns, starts), (n, n))
        matrix = matrix.T if transpose else matrix
        # Each library gets the layout that it works in.
        x = xp.random.rand(*((n, width) if width > 1 else (n,))).astype(dtype, order="F" if gpu else "C")
        return lambda: matrix @ x

    kinds = {
        "f32": ("float32", 1, False),
        "f64": ("float64", 1, False),
        "trans": ("float64", 1, True),
        "wide": ("float32", WIDE, False),
    }
    return {
        f"{rows}_{name}": partial(make, rows == "regular", *kind)
        for rows in ("regular", "power")
        for name, kind in kinds.items()
    }


PEERS = {"cpu": {"scipy": partial(cases, False)}, "gpu": {"cupy": partial(cases, True)}}
TARGETS = {"cpu": 1.1, "gpu": 1.05}
