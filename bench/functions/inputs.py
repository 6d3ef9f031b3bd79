"""The inputs that table.txt defines, made on the host when a row first names them."""

import importlib
import math
from typing import Any

np: Any = importlib.import_module("numpy")
sparse: Any = importlib.import_module("scipy.sparse")

# In the order of af_dtype.
NAMES = ["f32", "c32", "f64", "c64", "b8", "s32", "u32", "u8", "s64", "u64", "s16", "u16", "f16", "s8"]
CODES = ["f4", "c8", "f8", "c16", "?", "i4", "u4", "u1", "i8", "u8", "i2", "u2", "f2", "i1"]
TYPES = dict(zip(NAMES, map(np.dtype, CODES), strict=True))


class Inputs(dict[str, Any]):
    """By name, for one size and one case, such as "f64" or "f32,x=ascending"."""

    def __init__(self, expressions: dict[str, str], n: int, case: str) -> None:
        type_name, *swaps = case.split(",")
        super().__init__(n=n, side=math.isqrt(n), T=TYPES[type_name], **TYPES)
        self.update(np=np, sparse=sparse, values=self.values_of, rows_of=self.rows_of)
        self.update(nd=importlib.import_module("scipy.ndimage"), random=np.random.default_rng(1))
        self.expressions = expressions | dict(swap.split("=") for swap in swaps)

    def __missing__(self, name: str) -> Any:
        value = eval(self.expressions[name], {}, self)
        self[name] = np.asfortranarray(value) if isinstance(value, np.ndarray) else value
        return self[name]

    def values_of(self, *shape: int) -> Any:
        """Floats between 0 and 1, or integers from 1 to 99."""
        random, dtype = self["random"], self["T"]
        if dtype.kind in "iub":
            return random.integers(1, 100, shape).astype(dtype)
        real = 0.01 + 0.98 * random.random(shape)
        return (real + 1j * random.random(shape) if dtype.kind == "c" else real).astype(dtype)

    def rows_of(self, lengths: Any) -> Any:
        """A square CSR matrix whose rows have these lengths, each with its entries spread across it."""
        order = len(lengths)
        starts = np.pad(np.cumsum(lengths), (1, 0))
        row = np.repeat(np.arange(order), lengths)
        gap = order // lengths[row]
        columns = (np.arange(starts[-1]) - starts[row]) * gap + self["random"].integers(0, gap)
        return sparse.csr_matrix((self.values_of(len(row)), columns, starts), (order, order))
