"""Runs the table's Python expressions, in NumPy and SciPy or in CuPy."""

import contextlib
import importlib.util
import inspect
import re
from typing import Any

from .inputs import TYPES, Inputs, np, sparse

# By their names in the table.
SCIPY_MODULES = {
    "special": "special",
    "nd": "ndimage",
    "signal": "signal",
    "fft": "fft",
    "la": "linalg",
    "sparse": "sparse",
    "sla": "sparse.linalg",
}


def assigned(x: Any, key: Any, values: Any) -> Any:
    x = x.copy()
    x[key] = values
    return x


def overlap_add(frames: Any, hop: int) -> Any:
    hops = frames.reshape(len(frames), -1, hop)
    total = np.zeros_like(frames, shape=(len(frames) + hops.shape[1] - 1, hop))
    for i in range(hops.shape[1]):
        total[i : i + len(frames)] += hops[:, i]
    return total.ravel()


def solved(solver: Any, matrix: Any, right: Any, atol: float) -> Any:
    """The relative tolerance was renamed in SciPy 1.12."""
    relative = "rtol" if "rtol" in inspect.signature(solver).parameters else "tol"
    return solver(matrix, right, atol=atol, **{relative: 0})[0]


def title(gpu: bool) -> str:
    names = filter(importlib.util.find_spec, ["cupy"] if gpu else ["numpy", "scipy", "cv2"])
    return ", ".join(f"{name} {importlib.import_module(name).__version__}" for name in names)


class Peer:
    def __init__(self, gpu: bool) -> None:
        self.gpu = gpu
        self.xp: Any = importlib.import_module("cupy") if gpu else np
        scipy = "cupyx.scipy" if gpu else "scipy"
        self.names: dict[str, Any] = {
            name: importlib.import_module(f"{scipy}.{m}") for name, m in SCIPY_MODULES.items()
        }
        self.names |= TYPES | {"np": self.xp, "random": self.xp.random.default_rng(1)}
        self.names |= {f.__name__: f for f in (assigned, overlap_add, solved, self.starts, self.windows)}
        self.names["cores"] = {} if gpu else {"workers": -1}
        with contextlib.suppress(ImportError):
            self.names["torch"] = importlib.import_module("torch")
        if not gpu:
            with contextlib.suppress(ImportError):
                self.names["cv2"] = importlib.import_module("cv2")

    def starts(self, keys: Any) -> Any:
        """Of the runs of equal keys."""
        return self.xp.flatnonzero(self.xp.concatenate([keys[:1] == keys[:1], keys[1:] != keys[:-1]]))

    def windows(self, x: Any, length: int) -> Any:
        axes = (0, 1)[: x.ndim]
        return self.xp.lib.stride_tricks.sliding_window_view(x, (length,) * len(axes), axes)

    def upload(self, x: Any) -> Any:
        if self.gpu and sparse.issparse(x):
            return getattr(self.names["sparse"], f"{x.format}_matrix")(x)
        return self.xp.asarray(x) if isinstance(x, np.ndarray) else x


class Step:
    """One expression, with its inputs on the device."""

    def __init__(self, peer: Peer, expression: str, inputs: Inputs, number: bool) -> None:
        """`number` says that our call brings its result to the host, so that this must too."""
        if number and peer.gpu:
            expression = f"np.asnumpy({expression})"
        self.peer = peer
        used = inputs.expressions.keys() & re.findall(r"(?<![.\w])\w+\b(?![(=])", expression)
        names = peer.names | {name: peer.upload(inputs[name]) for name in (*sorted(used), "n", "side", "T")}
        if expression.startswith("torch.") and "torch" in names:
            names |= {name: names["torch"].from_dlpack(names[name]) for name in used}
        exec(f"def loop(steps):\n for _ in range(steps - 1): {expression}\n return {expression}", names)
        self.loop = names["loop"]

    def run(self, steps: int) -> Any:
        result = self.loop(steps)
        if self.peer.gpu:
            self.peer.xp.cuda.Device().synchronize()
        return result

    def result(self) -> Any:
        """The first result, in the form that step.h gives ours."""
        x = self.run(1)
        x = x[0] if isinstance(x, tuple) else x
        x = x.cpu().numpy() if hasattr(x, "cpu") else x
        if self.peer.names["sparse"].issparse(x):
            x = x @ self.peer.xp.arange(x.shape[1], dtype=x.dtype)
        return np.ravel(x.get() if hasattr(x, "get") else x, "F")

    def free_caches(self) -> None:
        if self.peer.gpu:
            self.peer.xp.get_default_memory_pool().free_all_blocks()
