#!/usr/bin/env python3
"""Checks that the includes in src/ point one way, as docs/architecture.md describes, and form no cycle."""

import argparse
import re
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

# A folder may include itself and those of later levels, but not another of its own level.
LEVELS = [
    ["api"],
    ["grad"],
    ["io", "ops"],
    ["exec"],
    ["plan", "codegen"],
    ["graph", "ir"],
    ["core"],
    ["kernels"],
]
MAY_INCLUDE = {
    folder: {folder}.union(*LEVELS[depth + 1 :]) for depth, level in enumerate(LEVELS) for folder in level
}
MAY_INCLUDE["io"].add("ops")
MAY_INCLUDE["backend"] = {"backend", "ir", "core", "kernels"}
# These three are libraries of their own.
MAY_INCLUDE["mpi"] = {"mpi", *MAY_INCLUDE["api"]}
MAY_INCLUDE["drop_in"] = {"drop_in"}
MAY_INCLUDE["cpp"] = {"cpp"}

# The headers of drivers and of libraries that compute, and our two public ones that bring those in.
VENDORS = re.compile(
    r"(CL/|OpenCL/|cuda|cublas|cufft|cusolver|cusparse|curand|cudnn|library_types|nvrtc|nvtx|nvml|nccl|mpi"
    r"|clblast|vkFFT|cblas|openblas|lapack|fftw|af/(cuda|opencl|mpi)\.h)"
)
# The afcu_ and afcl_ entry points, which hand a driver's objects to the user, and so may include its backend.
INTEROP = {"api/cuda.c": "backend/cuda/", "api/opencl.c": "backend/opencl/"}

SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".cl", ".def"}
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)[>"]')


class Include(NamedTuple):
    file: str  # from src/
    line: int
    header: str  # as it is written
    quoted: bool
    ours: bool  # it is the path of a file from src/

    def __str__(self) -> str:
        return f"src/{self.file}:{self.line}: includes {self.header}"


def read_includes(root: Path) -> Iterator[Include]:
    for path in sorted(path for path in root.rglob("*") if path.suffix in SUFFIXES):
        for line, text in enumerate(path.read_text().splitlines(), 1):
            if found := INCLUDE.match(text):
                file, header = path.relative_to(root).as_posix(), found[2]
                ours = ".." not in header and (root / header).is_file()
                yield Include(file, line, header, found[1] == '"', ours)


def folder_of(file: str) -> str:
    return file.partition("/")[0]


def objection(include: Include, root: Path) -> str | None:
    folder = folder_of(include.file)
    if folder not in MAY_INCLUDE:
        return f"{folder} has no place in scripts/check_includes.py"
    if include.ours:
        target = folder_of(include.header)
        interop = include.file in INTEROP and include.header.startswith(INTEROP[include.file])
        return None if target in MAY_INCLUDE[folder] or interop else f"{folder} may not include {target}"
    if include.quoted and ((root / include.file).parent / include.header).is_file():
        return "that is not its path from src/"
    if VENDORS.match(include.header) and folder not in {"backend", "mpi"} and include.file not in INTEROP:
        return "only backend, mpi and the afcl_ and afcu_ entry points may include a vendor's header"
    return None


def module_of(file: str) -> str:
    """NAME.c and NAME.h are one module."""
    path = PurePosixPath(file)
    return str(path.with_suffix("")) if path.suffix in {".c", ".h"} else file


def shortest_cycle(start: str, edges: dict[str, list[Include]]) -> list[Include]:
    paths: deque[tuple[str, list[Include]]] = deque([(start, [])])
    seen = {start}
    while paths:
        module, path = paths.popleft()
        for include in edges.get(module, []):
            target = module_of(include.header)
            if target == start:
                return [*path, include]
            if target not in seen:
                seen.add(target)
                paths.append((target, [*path, include]))
    return []


def cycles(includes: list[Include]) -> Iterator[list[Include]]:
    """Enough of them to name every module that lies on one."""
    edges: dict[str, list[Include]] = defaultdict(list)
    for include in includes:
        if include.ours and module_of(include.file) != module_of(include.header):
            edges[module_of(include.file)].append(include)
    named: set[str] = set()
    for _, module, cycle in sorted((len(c), m, c) for m in edges if (c := shortest_cycle(m, edges))):
        if module not in named:
            named.update(module_of(include.file) for include in cycle)
            yield cycle


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("src", nargs="?", type=Path, default=Path(__file__).resolve().parent.parent / "src")
    root: Path = parser.parse_args().src
    includes = list(read_includes(root))
    if not includes:
        parser.error(f"{root} has no source files with includes")
    faults = [f"{include}, but {why}" for include in includes if (why := objection(include, root))]
    faults += ["\n    ".join(["a cycle:", *map(str, cycle)]) for cycle in cycles(includes)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
