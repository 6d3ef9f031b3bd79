"""Inputs for compare.py, and its harder rows, whose shapes and types must be NumPy's too."""

import os
import random
from pathlib import Path

import numpy as np
from scipy import signal

rng, choose = np.random.default_rng(1), random.Random(1)
normal = rng.standard_normal
NAN, INF = np.nan, np.inf
RANDOM_ROWS = 12 if os.environ.get("GPUARRAY_TEST_QUICK") else 50

INPUTS = {"a": normal((3, 4)), "b": normal((3, 4)), "m": normal((3, 3)), "w": np.array([1.3, -0.6, 0.2])}
INPUTS |= {"v": np.array([0.7, -1.2, 0.4]), "k": np.array([2, 0, 2], np.int32), "x": normal(64)}
INPUTS |= {"t": normal((2, 3, 4, 2, 3)), "sos": signal.butter(4, 0.3, output="sos")}
INPUTS |= {
    "S": np.array([[4.0, 1, 0], [1, 3, -1], [0, -1, 5]]),
    "n": np.where(INPUTS["a"] > 0.5, NAN, INPUTS["a"]),
}
INPUTS |= {
    "eight": normal((2, 3, 2, 2, 3, 2, 2, 3)),
    "wide": normal((1500, 7)),
    "holes": np.where(rng.random((300, 5)) < [0, 0.1, 0.5, 0.99, 1], NAN, normal((300, 5))),
    "lengthy": normal(40000),
    "z": normal((50, 3)) + 1j * normal((50, 3)),
    "odd": np.array([NAN, -INF, -7, -0.0, 0, 0.1, 1, 1, 7.5, INF, NAN]),
    "ints": rng.integers(-20, 20, 5000).astype(np.int32),
    "huge": np.array([2**62 + 1, -(2**62) - 1, 2**53 + 1, 2**53, 5]),
    "none": np.zeros((0, 3)),
    "pairs": np.array([[0, -1, 1], [-2, 1, 0]]),
    "left": normal((40, 60)) * (rng.random((40, 60)) < 0.3),
    "right": normal((60, 50)) * (rng.random((60, 50)) < np.linspace(0, 0.6, 60)[:, None]),
}

ROWS = [tuple(line.split(" | ")) for line in Path(__file__).with_suffix(".txt").read_text().splitlines()[1:]]

WINDOWS = [(name, 0) for name in ("boxcar", "bartlett", "hamming", "blackman", "blackmanharris")]
for name, parameter in [*WINDOWS, ("kaiser", 60), ("gaussian", 2.5), ("tukey", 0.4), ("tukey", 1)]:
    for length, periodic in (1, 1), (10, 1), (11, 0):
        theirs = f"signal.get_window({(name, parameter) if parameter else name!r}, {length}, {periodic == 1})"
        ROWS.append(
            (theirs, f"afx_get_window(AFX_WINDOW_{name.upper()}, {parameter}, {length}, {periodic}, f64)")
        )

# Each on both sides of where its method changes.
for shape in 0.05, 0.9, 1, 40, 1e6:
    for type_name in "f32", "f64":
        ours = f"afx_random_gamma({shape}, afx_dims(40000), {type_name}, NULL)"
        ROWS.append((f"rng.gamma({shape}, 1, 40000).astype('float{type_name[1:]}')", ours))
for lam in 0, 0.3, 9.9, 10, 400, 1e12:
    ROWS.append((f"rng.poisson({lam}, 40000)", f"afx_random_poisson({lam}, afx_dims(40000), NULL)"))
for n, p in (0, 0.5), (1, 0.5), (19, 0.5), (20, 0.5), (7, 1), (1000, 0.98), (10**9, 3e-9), (10**12, 0.3):
    ROWS.append((f"rng.binomial({n}, {p}, 40000)", f"afx_random_binomial({n}, {p}, afx_dims(40000), NULL)"))

for storage in "CSR", "CSC", "COO":
    left, right = (
        f"afx_create_sparse_array_from_dense({name}, AF_STORAGE_{storage})" for name in ("left", "right")
    )
    ROWS += [
        ("left @ right", f"afx_sparse_to_dense(afx_matmul({left}, CSR(right), PLAIN, PLAIN))"),
        (
            "right.T @ left.T",
            f"afx_sparse_to_dense(afx_matmul({right}, {left}, AF_MAT_TRANS, AF_MAT_CTRANS))",
        ),
        ("left.T", f"afx_sparse_to_dense(afx_transpose({left}, false))"),
        ("left.diagonal(-3)", f"afx_diag_extract({left}, -3)"),
        ("left.diagonal(30)", f"afx_diag_extract({left}, 30)"),
        ("left.sum(0, keepdims=True)", f"afx_sum({left}, 0)"),
    ]
ROWS.append(("z.conj().T @ z", "afx_sparse_to_dense(afx_matmul(CSR(z), CSR(z), AF_MAT_CTRANS, PLAIN))"))


def random_key(length):
    kind = choose.choice(["slice", "slice", "all", "integer", "array"])
    if kind == "all":
        return ":", "AFX_ALL"
    if kind != "slice":
        return (
            str(choose.randrange(-length, length))
            if kind == "integer"
            else choose.choice(["pairs", "k[:1] - 1"]),
        ) * 2
    start, step = choose.randrange(-length, length), choose.choice([1, 1, 2, -1, -2])
    stop = choose.choice([None, None, choose.randrange(-length, length)])
    return f"{start}:{stop}:{step}", f"afx_slice({start}, {'AFX_END' if stop is None else stop}, {step})"


for _ in range(RANDOM_ROWS):
    keys = [random_key(length) for length in INPUTS["t"].shape[: choose.randint(1, 5)]]
    if choose.random() < 0.4:
        keys.insert(choose.randrange(len(keys) + 1), ("None", "AFX_NEW"))
    theirs, ours = (", ".join(side) for side in zip(*keys, strict=True))
    ours = ours.replace("k[:1] - 1", "afx_sub(afx_get(k, 0), 1)")
    ROWS.append((f"t[{theirs}]", f"afx_get(t, {ours})"))
    ROWS.append((f"t[{theirs}] = 2 * t[{theirs}]", f"afx_set(t, afx_mul(2, afx_get(t, {ours})), {ours})"))

LENGTHS = dict(zip("ijklmn", [2, 3, 1, 17, 4, 5], strict=True))
for i in range(RANDOM_ROWS):
    terms = ["".join(choose.choices("ijklmn", k=choose.randint(1, 4))) for _ in range(choose.randint(1, 4))]
    labels = sorted(set("".join(terms)))
    output = "".join(choose.sample(labels, choose.randint(0, len(labels))))
    subscripts, names = ",".join(terms) + "->" + output, [f"e{i}_{j}" for j in range(len(terms))]
    INPUTS |= {name: normal([LENGTHS[c] for c in term]) for name, term in zip(names, terms, strict=True)}
    listed = ", ".join(names)
    ROWS.append((f'np.einsum("{subscripts}", {listed})', f'afx_einsum("{subscripts}", afx_arrays({listed}))'))
