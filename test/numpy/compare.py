"""Runs both sides of each row of docs/numpy.md or of cases.py, and compares them.

usage: compare.py page|cases BACKEND LIBRARY
"""

import re
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

SKIPPED = 77
try:
    import cases
    import numpy as np
    from scipy import signal, sparse, stats
    from scipy.sparse import linalg
except ImportError:
    print("Skipped: there is no NumPy or SciPy")
    sys.exit(SKIPPED)

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = """
#include <complex.h>
#include <gpuarray.h>
#include <math.h>
#include <stdio.h>

static af_array load(const char *path) {
    af_array x = NULL;
    return afx_take(afx_read_npy(&x, path), &x);
}

static void save(afx_operand x, const char *path) {
    afx_check(afx_write_npy(x.is_array ? x.as.array : afx_operands(x, x, NULL).first, path));
    if (afx_end()) printf("%s: %s\\n", path, afx_error_message());
}

#define CSR(x) afx_create_sparse_array_from_dense(x, AF_STORAGE_CSR)
#define PLAIN AF_MAT_NONE

int main(void) {
    if (af_set_backend(AF_BACKEND_NAME)) return 77;
    af_set_seed(1);
    BODY
}
"""


def rows_of_page():
    text = (ROOT / "docs/numpy.md").read_text()
    rows = re.findall(r"^\| `([^`]+)` \| `([^`]+)` \|$", text, re.MULTILINE)
    assert len(rows) == len(re.findall(r"^\| `", text, re.MULTILINE)) > 0, "a row was not understood"
    header, cpp = ((ROOT / "include/af" / name).read_text() for name in ("numpy.h", "cpp/numpy.hpp"))
    for name in re.findall(r"^AFAPI \w+ afx_(\w+?)(?:_operands)?\(", header, re.MULTILINE):
        assert any(f"afx_{name}(" in ours for _, ours in rows), f"afx_{name} has no row"
        assert re.search(rf"\({name}\)|af::array {name}\(", cpp), f"afx_{name} has no C++ form"
    return rows


def statement(i, ours):
    # Each row has inputs of its own, since some assign to them.
    used = sorted(cases.INPUTS.keys() & re.findall(r"\w+", ours))
    loads = "".join(f'af_array {name} = load("in_{name}.npy");' for name in used)
    made_sparse = "S = CSR(S);" * ("S" in used)
    return f'{{ afx_begin(); {loads} {made_sparse} save(AFX_OPERAND({ours}), "{i}.npy"); }}'


def expected_of(theirs):
    names = {name: value.copy() for name, value in cases.INPUTS.items()}
    names |= {"np": np, "signal": signal, "sparse": sparse, "linalg": linalg, "rng": np.random.default_rng(1)}
    names["S"] = sparse.csr_matrix(names["S"])
    # The result of an assignment is its array.
    target = re.match(r"(\w+)\[.*\] = ", theirs)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(f"{theirs}; result = {target[1]}" if target else f"result = {theirs}", names)
    return np.asarray(names["result"])


def trimmed(x):
    while x.shape[-1:] == (1,):
        x = x[..., 0]
    return x


def fault_of(theirs, actual, exact_shape):
    actual, expected = (trimmed(x) if exact_shape else np.squeeze(x) for x in (actual, expected_of(theirs)))
    if actual.shape != expected.shape:
        return f"has the shape {actual.shape}, not {expected.shape}"
    if theirs.startswith("rng."):
        chance = stats.ks_2samp(actual.ravel(), expected.ravel(), method="asymp").pvalue
        return f"has another distribution, p = {chance}" if chance < 1e-4 else None
    if exact_shape and actual.dtype != expected.dtype:
        return f"is {actual.dtype}, not {expected.dtype}"
    if expected.dtype.kind in "iub" and actual.dtype.kind in "iub":
        return None if np.array_equal(actual, expected) else "differs"
    finite = np.abs(expected[np.isfinite(expected)])
    tolerance = 1e-11 if expected.dtype.char not in "efF" else 32 * np.finfo(expected.dtype).eps
    scale = finite.max() if finite.size else 1
    return None if np.allclose(actual, expected, 0, tolerance * scale, equal_nan=True) else "differs"


def main(which, backend, library):
    rows = rows_of_page() if which == "page" else cases.ROWS
    body = "\n".join(statement(i, ours) for i, (_, ours) in enumerate(rows))
    faults = 0
    with tempfile.TemporaryDirectory() as folder:
        for name, value in cases.INPUTS.items():
            np.save(f"{folder}/in_{name}.npy", value)
        Path(folder, "rows.c").write_text(PROGRAM.replace("NAME", backend.upper()).replace("BODY", body))
        build = ["cc", "rows.c", f"-I{ROOT}/include", library, f"-Wl,-rpath,{Path(library).parent}", "-lm"]
        subprocess.run(build, cwd=folder, check=True)
        status = subprocess.call(["./a.out"], cwd=folder)
        if status:
            print("Skipped: there is no such backend" if status == SKIPPED else f"status {status}")
            return status
        for i, (theirs, ours) in enumerate(rows):
            path = Path(folder, f"{i}.npy")
            fault = fault_of(theirs, np.load(path), which == "cases") if path.exists() else "failed"
            if fault:
                print(f"row {i}: {ours} {fault}; NumPy's is {theirs}")
                faults += 1
    print(f"{len(rows) - faults} of {len(rows)} rows agree")
    return faults > 0


sys.exit(main(*sys.argv[1:]))
