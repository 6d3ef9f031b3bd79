#!/usr/bin/env python3
"""Writes src/cpp/forward.cpp: the body of each C++ function that is one call of the C API.

Such a function is declared in include/af/cpp under the comment "As af_NAME()." Its body follows from the two
prototypes. With --check, only says whether the file is in step.
"""

import argparse
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
HEADERS = ROOT / "include" / "af"
OUTPUT = ROOT / "src" / "cpp" / "forward.cpp"

# With this after the C function's name, a dim of -1 is resolved before the call.
DEFAULT_DIM = ", by default along the first long dimension"
# A comment covers the declarations up to the next comment or blank line.
GROUP = re.compile(rf"/\*\* As (af_\w+)\(\)({DEFAULT_DIM})?\. \*/\n((?:[^/\n].*\n)+)")
DECLARATION = re.compile(r"(template <> )?AFAPI ([^(]*[ *])([\w<>]+)\(([^;]*)\);")
# The classes that own a handle.
HANDLES = {"af_array": "array", "af_features": "features", "af_random_engine": "randomEngine"}
NUMBERS = {"int", "unsigned", "dim_t", "size_t"}

PREAMBLE = """\
// The functions that are one call of the C API. Written by scripts/generate_cpp.py; do not edit.
#include "cpp/support.hpp"

// clang-format off
namespace af {
using namespace detail;
"""


class Parameter(NamedTuple):
    text: str
    type: str  # without const or &, and by its name in C if it has one
    name: str
    writable: bool


def read_typedefs() -> dict[str, str]:
    pairs = re.findall(r"typedef (af_\w+) (\w+);", (HEADERS / "cpp" / "defines.hpp").read_text())
    return {new: old for old, new in pairs} | {new: old for old, new in HANDLES.items()}


C_NAMES = read_typedefs()


def parse(parameters: str) -> list[Parameter]:
    """Default values are dropped."""
    found = []
    for part in " ".join(parameters.split()).split(","):
        text = part.partition("=")[0].strip()
        if match := re.fullmatch(r"(.*[ *&])(\w+)", text):
            kind = re.sub(r"const |&|af::", "", match[1]).strip()
            writable = "const " not in text and ("&" in text or "*" in text)
            found.append(Parameter(text, C_NAMES.get(kind, kind), match[2], writable))
    return found


class Call:
    """Finds an argument for each parameter of a C function among those of a C++ function."""

    def __init__(self, returns: str, parameters: list[Parameter], default_dim: bool) -> None:
        self.returns = returns
        self.unused = list(parameters)
        self.default_dim = default_dim
        self.arrays = [p.name for p in parameters if p.type == "af_array" and not p.writable]
        self.before: list[str] = []
        self.after: list[str] = []
        self.result = ""

    def take(self, fits: Callable[[Parameter], bool]) -> Parameter | None:
        found = next(filter(fits, self.unused), None)
        if found:
            self.unused.remove(found)
        return found

    def shape(self) -> str:
        """A dim4, or else the lengths d0, d1 and so on."""
        if whole := self.take(lambda p: p.type == "dim4"):
            return whole.name
        lengths = []
        while length := self.take(lambda p: p.type == "dim_t" and bool(re.fullmatch(r"d\d", p.name))):
            lengths.append(length.name)
        return f"dim4({', '.join(lengths)})"

    def output(self, kind: str) -> str:
        """A reference parameter if there is one, and else the return value."""
        owner = HANDLES.get(kind)
        target = self.take(lambda p: p.type == kind and p.writable)
        if target and not owner:
            return f"&{target.name}"
        if not target and self.returns == "void":
            raise ValueError(f"nothing takes the output of type {kind}")
        name = f"new_{target.name}" if target else "result"
        self.before.append(f"{kind} {name}{{}};")
        value = f"{owner}({name})" if owner else name
        if target:
            self.after.append(f"{target.name} = {value};")
        else:
            self.result = f"return {value};"
        return f"&{name}"

    def argument(self, wanted: Parameter) -> str:
        if wanted.name == "batch":
            return "gforGet()"
        if wanted.type == "af_array":
            if given := self.take(lambda p: p.type in {"af_array", "double"}):
                if given.type == "double":
                    return f"argumentFor({self.arrays[0]}, {given.name}).get()"
                return f"{given.name}.get()"
        elif wanted.name == "dim" and self.default_dim and self.take(lambda p: p.name == "dim"):
            return f"chooseDim({'vals' if 'vals' in self.arrays else 'in'}, dim)"
        elif given := self.take(lambda p: p.type == wanted.type or {p.type, wanted.type} <= NUMBERS):
            if given.type in HANDLES:
                return f"{given.name}.get()"
            lose_const = wanted.writable and not given.writable
            return f"const_cast<{wanted.type}>({given.name})" if lose_const else given.name
        elif wanted.writable:
            return self.output(wanted.type.removesuffix("*").strip())
        raise ValueError(f"nothing fits '{wanted.text}'")

    def body(self, function: str, wanted: list[Parameter]) -> list[str]:
        arguments = []
        shaped = any(p.type == "dim4" or p.name == "d0" for p in self.unused)
        for parameter in wanted:
            if shaped and parameter.name.endswith("ndims"):
                arguments.append("AF_MAX_DIMS")
            elif shaped and parameter.type == "dim_t *":
                arguments.append(f"{self.shape()}.get()")
            else:
                arguments.append(self.argument(parameter))
        if self.unused:
            raise ValueError(f"'{self.unused[0].text}' is not used")
        return [*self.before, f"check({function}({', '.join(arguments)}));", *self.after, self.result]


def definitions() -> Iterator[str]:
    c_text = "".join(header.read_text() for header in HEADERS.glob("*.h"))
    prototypes = dict(re.findall(r"AFAPI af_err (\w+)\(([^)]*)\)", c_text))
    for header in sorted((HEADERS / "cpp").glob("*.hpp")):
        for function, default_dim, group in GROUP.findall(header.read_text()):
            for template, returns, name, text in DECLARATION.findall(group):
                parameters = parse(text)
                call = Call(returns.strip(), parameters, bool(default_dim))
                try:
                    body = " ".join(call.body(function, parse(prototypes[function]))).strip()
                except (KeyError, ValueError) as error:
                    sys.exit(f"{header}: {name} cannot call {function}: {error}")
                yield f"{template}{returns}{name}({', '.join(p.text for p in parameters)}) {{ {body} }}\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    text = f"{PREAMBLE}\n{''.join(definitions())}\n}} // namespace af\n"
    if not parser.parse_args().check:
        OUTPUT.write_text(text)
    elif OUTPUT.read_text() != text:
        print(f"{OUTPUT} is out of step: run scripts/generate_cpp.py", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
