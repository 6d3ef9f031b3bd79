#!/usr/bin/env python3
"""Writes include/af/expr.h: an afx_ form of each af_ function that takes or makes an array.

The form follows from the prototype alone. With --check, only says whether the header is in step.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HEADERS = Path(__file__).resolve().parent.parent / "include" / "af"
OUTPUT = HEADERS / "expr.h"

IN_SCOPE_H = {"af_select", "af_clamp", "af_abs", "af_round", "af_trunc", "af_floor", "af_ceil"}
# The others' af_array pointers are not plain outputs, or make no sense here.
LEFT_OUT = IN_SCOPE_H | {"af_gemm", "af_eval_multiple", "af_release_array", "af_example_function"}
IN_PLACE = {"af_assign_seq", "af_assign_gen"}
# These have a second form, whose name ends in _complex.
COMPLEX = re.compile(r"af_(det|(sum|product)(_nan)?_all|(min|max|mean|dot)_all|mean_all_weighted)")
SCALARS = {"bool", "int", "unsigned", "size_t", "dim_t", "af_dtype", "af_backend", "af_storage"}

PREAMBLE = """\
/** @file The afx_ form of each af_ function on arrays. Written by scripts/generate_expr.py; do not edit. */
#pragma once

#include <af/scope.h>
#include <arrayfire.h>

// clang-format off
/** @cond */
#define AFX_PASSES(call) (!afx_error() && (afx_check(call) || (afx_blame(__func__), false)))
#define AFX_ARRAY(call) \\
    af_array afx_out = NULL; return afx_error() ? NULL : afx_blaming(__func__, afx_take(call, &afx_out))
#define AFX_PAIR(call)                                    \\
    afx_pair afx_out = {NULL, NULL};                      \\
    if (!AFX_PASSES(call)) return afx_out;                \\
    afx_out.first = afx_take(AF_SUCCESS, &afx_out.first); \\
    afx_out.second = afx_take(AF_SUCCESS, &afx_out.second); return afx_out
#define AFX_REAL(call) \\
    double afx_out[2] = {0, 0}; return afx_take_real(AFX_PASSES(call) ? AF_SUCCESS : afx_error(), afx_out)
#define AFX_COMPLEX(call) \\
    double afx_out[2] = {0, 0}; \\
    if (!AFX_PASSES(call)) afx_out[0] = afx_out[1] = __builtin_nan(""); \\
    return afx_from_parts(afx_out)
#define AFX_SCALAR(T, call) T afx_out = (T)0; (void)AFX_PASSES(call); return afx_out
#define AFX_SAME(array, call) return AFX_PASSES(call) ? (array) : NULL
#define AFX_VOID(call) (void)AFX_PASSES(call)
/** @endcond */
"""
MACROS = re.findall(r"#define (\w+)", PREAMBLE)
COMMENTS = {
    "AFX_ARRAY": "The array that {} makes, which the scope owns.",
    "AFX_PAIR": "The two arrays that {} makes, which the scope owns.",
    "AFX_REAL": "The real number that {} gives.",
    "AFX_SCALAR": "The value that {} gives.",
    "AFX_SAME": "Calls {}, and returns the array that it was given first.",
    "AFX_VOID": "Calls {}, and keeps its error.",
}


class Parameter(NamedTuple):
    type: str
    name: str

    def __str__(self) -> str:
        return self.type + ("" if self.type.endswith("*") else " ") + self.name


def prototypes(header: Path) -> Iterator[tuple[str, list[Parameter]]]:
    for name, text in re.findall(r"AFAPI\s+af_err\s+(af_\w+)\(([^)]*)\);", header.read_text()):
        words = (re.fullmatch(r"(.*?) ?\b(\w+)", " ".join(part.split())) for part in text.split(","))
        yield name, [Parameter(match[1], match[2]) for match in words if match]


def wrapper(name: str, parameters: list[Parameter]) -> str:
    short = "afx_" + name.removeprefix("af_")
    types = [parameter.type for parameter in parameters]
    if types == ["af_array *", "af_array", "af_array", "bool"] and parameters[-1].name == "batch":
        macro = f'#define {short}(a, b) afx_binary("{short}", {name}, AFX_OPERAND(a), AFX_OPERAND(b))'
        return f"/** {name}() of arrays or numbers, with broadcasting. */\n{macro}"

    # What it returns, the macro that is its body, and the leading arguments that it supplies.
    scalar = types[0].removesuffix(" *")
    if name in IN_PLACE:
        returns, body, outputs = "af_array", "AFX_SAME(lhs, ", ["&lhs"]
    elif types.count("af_array *") == 1 and types[0] == "af_array *":
        returns, body, outputs = "af_array", "AFX_ARRAY(", ["&afx_out"]
    elif types.count("af_array *") == 2 and types[:2] == ["af_array *"] * 2:
        returns, body, outputs = "afx_pair", "AFX_PAIR(", ["&afx_out.first", "&afx_out.second"]
    elif types[:2] == ["double *"] * 2:
        returns, body, outputs = "double", "AFX_REAL(", ["afx_out", "afx_out + 1"]
    elif (scalar in SCALARS or name == "af_norm") and types[0] != scalar and types.count(types[0]) == 1:
        returns, body, outputs = scalar, f"AFX_SCALAR({scalar}, ", ["&afx_out"]
    elif types[0] == "af_array":
        returns, body, outputs = "af_array", f"AFX_SAME({parameters[0].name}, ", []
    else:
        returns, body, outputs = "void", "AFX_VOID(", []

    inputs = parameters[len(outputs) :]
    call = f"{name}({', '.join(outputs + [parameter.name for parameter in inputs])})"
    comment = f"/** {COMMENTS[body.partition('(')[0]].format(f'{name}()')} */"
    declared = ", ".join(map(str, inputs))
    text = f"{comment}\nstatic inline {returns} {short}({declared}) {{ {body}{call}); }}"
    if COMPLEX.fullmatch(name):
        text += f"\n/** The complex number that {name}() gives. */\n"
        text += f"static inline afx_complex {short}_complex({declared}) {{ AFX_COMPLEX({call}); }}"
    return text


def is_wrapped(name: str, parameters: list[Parameter]) -> bool:
    types = [parameter.type for parameter in parameters]
    # A scope could not own outputs that are neither first nor a pair.
    outputs = types.count("af_array *")
    plain_outputs = outputs <= 2 and "af_array *" not in types[outputs:]
    return name not in LEFT_OUT and plain_outputs and (outputs > 0 or "af_array" in types)


def generate() -> str:
    text = PREAMBLE
    for header in sorted(HEADERS.glob("*.h")):
        lines = [wrapper(*function) for function in prototypes(header) if is_wrapped(*function)]
        if lines and header.name != "graphics.h":
            text += f"\n// {header.name}\n" + "".join(line + "\n" for line in lines)
    return text + "\n" + "".join(f"#undef {macro}\n" for macro in MACROS) + "// clang-format on\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the header is out of step")
    if not parser.parse_args().check:
        OUTPUT.write_text(generate())
    elif OUTPUT.read_text() != generate():
        sys.exit("include/af/expr.h is out of step: run scripts/generate_expr.py")


if __name__ == "__main__":
    main()
