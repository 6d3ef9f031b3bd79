"""The C API on NumPy arrays, for the differential tests. GPUARRAY_LIBRARY names the library to load.

`af.sum(x, 0)` calls af_sum with the prototype in include/af, and `af.AF_PAD_ZERO` is that constant. Arrays
are uploaded, lists become pointers, and what the function writes through its pointers is returned: one value,
or a tuple. An error raises Error. Axis d of a NumPy array is dimension d.
"""

import ctypes
import os
import re
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
RANK = 4
# In the order of af_dtype.
TYPES = list(
    map(np.dtype, ["f4", "c8", "f8", "c16", "?", "i4", "u4", "u1", "i8", "u8", "i2", "u2", "f2", "i1"])
)
NUMBERS = {
    "bool": ctypes.c_bool,
    "double": ctypes.c_double,
    "float": ctypes.c_float,
    "dim_t": ctypes.c_longlong,
    "long long": ctypes.c_longlong,
    "unsigned long long": ctypes.c_ulonglong,
    "size_t": ctypes.c_size_t,
    "unsigned": ctypes.c_uint,
    "int": ctypes.c_int,
}

headers = "".join(path.read_text() for path in sorted((ROOT / "include/af").glob("*.h")))
constants = {name: int(value) for name, value in re.findall(r"^ +(\w+) = (-?\d+),", headers, re.M)}
prototypes = dict(re.findall(r"AFAPI af_err (\w+)\(([^;]*)\);", headers))
enums = set(re.findall(r"typedef enum \{.*?\} (\w+);", headers, re.S))
c = ctypes.CDLL(os.environ.get("GPUARRAY_LIBRARY", ROOT / "build/lib/libgpuarray.so"))


class Error(Exception):
    def __init__(self, code):
        text = ctypes.c_char_p()
        c.af_get_last_error(ctypes.byref(text), None)
        super().__init__(f"{code}: {text.value.decode()}")
        c.af_free_host(text)
        self.code = code


def check(code):
    if code:
        raise Error(code)


def dims_of(x):
    return np.shape(x) + (1,) * (RANK - np.ndim(x))


class Array:
    """Owns a handle. Pass one where a call changes its argument, or to keep a result on the device."""

    def __init__(self, values=None):
        self.handle = ctypes.c_void_p()
        if values is None:
            return
        values = np.asarray(values)
        shape = RANK, (ctypes.c_longlong * RANK)(*dims_of(values)), TYPES.index(values.dtype)
        if values.size:
            check(c.af_create_array(ctypes.byref(self.handle), values.tobytes("F"), *shape))
        else:
            check(c.af_create_handle(ctypes.byref(self.handle), *shape))

    def __del__(self):
        c.af_release_array(self.handle)

    def get(self):
        """The values, without trailing lengths of 1 after the first."""
        dims = list(af.get_dims(self))
        while len(dims) > 1 and dims[-1] == 1:
            dims.pop()
        values = np.empty(dims, TYPES[af.get_type(self)], order="F")
        if values.size:
            check(c.af_get_data_ptr(ctypes.c_void_p(values.ctypes.data), self.handle))
        return values


def number_type(kind):
    return ctypes.c_int if kind in enums else NUMBERS.get(kind, ctypes.c_void_p)


def call(name, arguments, download):
    given, passed, outputs, alive = iter(arguments), [], [], []

    def convert(kind, value):
        if isinstance(value, ctypes.Structure | ctypes._SimpleCData):
            return value
        if kind == "af_array" and value is not None:
            alive.append(value if isinstance(value, Array) else Array(value))
            return alive[-1].handle
        return number_type(kind)(TYPES.index(np.dtype(value)) if kind == "af_dtype" else value)

    for const, kind, pointer in re.findall(
        r"\s*(const )?([\w ]+?) (\*?)(?:const \*|\*\*)?\w+(?:,|$)", prototypes[name]
    ):
        if not pointer:
            passed.append(convert(kind, next(given)))
        elif not const:
            outputs.append(Array() if kind == "af_array" else number_type(kind)())
            passed.append(ctypes.byref(outputs[-1].handle if kind == "af_array" else outputs[-1]))
        elif isinstance(value := next(given), list | tuple):
            elements = [convert(kind, element) for element in value]
            passed.append((type(elements[0]) * len(elements))(*elements))
        else:  # bytes, None or a ctypes pointer
            passed.append(value)
    assert not list(given), f"too many arguments for {name}"
    check(getattr(c, name)(*passed))
    results = [(x.get() if download else x) if isinstance(x, Array) else x.value for x in outputs]
    return results[0] if len(results) == 1 else tuple(results)


class Functions:
    def __init__(self, download):
        self.download = download

    def __getattr__(self, name):
        if name in constants:
            return constants[name]
        name = name if name.startswith("afx_") else "af_" + name
        if name not in prototypes:
            raise AttributeError(name)
        return lambda *arguments: call(name, arguments, self.download)


af = Functions(download=True)
# The same, but array results stay on the device, as Arrays.
resident = Functions(download=False)
