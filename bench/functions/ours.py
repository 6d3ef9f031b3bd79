"""Compiles the table's C expressions, and runs them. No Python lies between one step and the next."""

import ctypes
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from .inputs import TYPES, Inputs, np, sparse
from .table import HEADERS, HERE, Row

NUMBERS = ("n", "side", "T")
STORAGES = {"csr": 1, "csc": 2, "coo": 3}  # af_storage
Handle = ctypes.c_void_p


class Results(ctypes.Structure):
    _fields_ = (("arrays", Handle * 3), ("number", ctypes.c_double))


def arrays_in(row: Row, names: dict[str, str]) -> list[str]:
    return sorted(names.keys() & re.findall(r"\b\w+\b(?!\()", row.ours))


def source_of(index: int, row: Row, names: dict[str, str]) -> str:
    arrays = "".join(f"af_array {name} = in[{i}]; " for i, name in enumerate(arrays_in(row, names)))
    numbers = "".join(f"dim_t {name} = numbers[{i}]; " for i, name in enumerate(NUMBERS))
    body = f"{arrays}{numbers}return RESULTS({row.ours});"
    return f"results step_{index}(const af_array *in, const dim_t *numbers) {{ {body} }}\n"


class Library:
    """gpuarray, with a function for each row."""

    def __init__(self, build: Path, rows: list[Row], names: dict[str, str]) -> None:
        source = '#include "step.h"\n' + "".join(source_of(i, row, names) for i, row in enumerate(rows))
        folder = (build / "lib").resolve()
        with tempfile.TemporaryDirectory() as scratch:
            output = f"{scratch}/steps.so"
            compiler = [os.environ.get("CC", "cc"), "-O1", "-shared", "-fPIC", "-xc", "-", "-o", output]
            includes = [f"-I{path}" for path in (HERE, HEADERS.parent)]
            libraries = [f"-L{folder}", f"-Wl,-rpath,{folder}", "-lgpuarray"]
            subprocess.run([*compiler, *includes, *libraries], input=source, text=True, check=True)
            self.c = ctypes.CDLL(output)
        self.c.afx_error_message.restype = ctypes.c_char_p
        self.names = names
        self.functions = {row: getattr(self.c, f"step_{i}") for i, row in enumerate(rows)}

    def check(self, error: int) -> None:
        if error:
            text = ctypes.c_char_p()
            self.c.af_get_last_error(ctypes.byref(text), None)
            raise RuntimeError((text.value or self.c.afx_error_message()).decode())

    def upload(self, x: Any) -> Handle:
        handle, type_number = Handle(), list(TYPES.values()).index(x.dtype)
        dims = (ctypes.c_longlong * x.ndim)(*x.shape)
        if not sparse.issparse(x):
            data = Handle(x.ctypes.data)
            self.check(self.c.af_create_array(ctypes.byref(handle), data, x.ndim, dims, type_number))
            return handle
        indices = (x.row, x.col) if x.format == "coo" else (x.indptr, x.indices)
        parts = [*map(self.upload, (x.data, *(indices[::-1] if x.format == "csc" else indices)))]
        lengths = map(ctypes.c_longlong, x.shape)
        self.check(self.c.af_create_sparse_array(ctypes.byref(handle), *lengths, *parts, STORAGES[x.format]))
        self.release(parts)
        return handle

    def download(self, handle: Handle) -> Any:
        count, type_number = ctypes.c_longlong(), ctypes.c_int()
        self.check(self.c.af_get_elements(ctypes.byref(count), handle))
        self.check(self.c.af_get_type(ctypes.byref(type_number), handle))
        values = np.empty(count.value, list(TYPES.values())[type_number.value])
        if count.value:
            self.check(self.c.af_get_data_ptr(Handle(values.ctypes.data), handle))
        return values

    def release(self, handles: list[Handle]) -> None:
        for handle in handles:
            self.check(self.c.af_release_array(handle))


class Step:
    """One row, with its inputs on the device until close()."""

    def __init__(self, library: Library, row: Row, inputs: Inputs) -> None:
        self.library, self.function = library, library.functions[row]
        self.gives_number = False  # which result() finds out
        self.handles = [library.upload(inputs[name]) for name in arrays_in(row, library.names)]
        self.numbers = (ctypes.c_longlong * 3)(
            inputs["n"], inputs["side"], list(TYPES.values()).index(inputs["T"])
        )

    def run(self, steps: int, kept: Any = None) -> None:
        arrays = (Handle * len(self.handles))(*self.handles)
        c = self.library.c
        self.library.check(c.run_steps(self.function, arrays, self.numbers, ctypes.c_long(steps), kept))

    def result(self) -> Any:
        kept = Results()
        self.run(1, ctypes.byref(kept))
        self.gives_number = not kept.arrays[0]
        if self.gives_number:
            return np.array([kept.number])
        values = self.library.download(Handle(kept.arrays[0]))
        self.library.release([Handle(kept.arrays[0])])
        return values

    def free_caches(self) -> None:
        self.library.check(self.library.c.af_device_gc())

    def close(self) -> None:
        self.library.release(self.handles)
