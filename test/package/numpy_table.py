"""Runs both sides of each row of docs/numpy.md, and compares them.

usage: numpy_table.py PAGE INCLUDE_FOLDER LIBRARY
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

try:
    import numpy as np
except ImportError:
    print("Skipped: there is no NumPy")
    sys.exit(77)

PROGRAM = """
#include <gpuarray.h>
#include <stdio.h>

static af_array load(const char *path) {
    af_array x = NULL;
    return afx_take(afx_read_npy(&x, path), &x);
}

static void save(afx_operand x, const char *path) {
    afx_check(afx_write_npy(x.is_array ? x.as.array : afx_operands(x, x, load("one.npy")).first, path));
}

int main(void) {
    afx_begin();
    BODY
    if (afx_end()) return fprintf(stderr, "%s\\n", afx_error_message());
}
"""

page, include, library = (Path(argument).resolve() for argument in sys.argv[1:])
rows = re.findall(r"^\| `([^`]+)` \| `([^`]+)` \|$", page.read_text(), re.MULTILINE)
assert len(rows) == len(re.findall(r"^\| `", page.read_text(), re.MULTILINE)) > 0, "a row was not understood"

normal = np.random.default_rng(1).standard_normal
inputs = {"a": normal((3, 4)), "b": normal((3, 4)), "m": normal((3, 3)), "w": normal(3)}
inputs |= {"v": np.array([0.7, -1.2, 0.4]), "k": np.array([2, 0, 2], np.int32)}
# Each row has inputs of its own, since some assign to them.
loads = "".join(f'af_array {name} = load("{name}.npy");' for name in inputs)
body = [f'{{ {loads} save(AFX_OPERAND({ours}), "{i}.npy"); }}' for i, (_, ours) in enumerate(rows)]

with tempfile.TemporaryDirectory() as folder:
    for name, value in {**inputs, "one": np.ones(1)}.items():
        np.save(f"{folder}/{name}.npy", value)
    Path(folder, "table.c").write_text(PROGRAM.replace("BODY", "\n".join(body)))
    build = ["cc", "table.c", f"-I{include}", library, f"-Wl,-rpath,{library.parent}"]
    subprocess.run(build, cwd=folder, check=True)
    subprocess.run(["./a.out"], cwd=folder, check=True)
    for i, (theirs, ours) in enumerate(rows):
        names = {"np": np} | {name: value.copy() for name, value in inputs.items()}
        # The result of an assignment is `a`.
        exec(f"{theirs}; result = a" if " = " in theirs else f"result = {theirs}", names)
        expected = np.squeeze(names["result"])
        actual = np.squeeze(np.load(f"{folder}/{i}.npy"))
        assert actual.shape == expected.shape, f"{ours} has the shape {actual.shape}"
        assert np.allclose(actual, expected, rtol=1e-10, atol=1e-12), f"{ours} differs from {theirs}"
print(len(rows), "rows agree")
