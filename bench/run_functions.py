#!/usr/bin/env python3
"""Times every computing function beside NumPy and SciPy, or CuPy. functions/table.txt has the rows."""

import argparse
import contextlib
import ctypes
import os
import re
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from functions import ours, peer
from functions.inputs import Inputs, np
from functions.table import Row, functions_left_out, read_table
from report import cell, print_table

SMALL, LARGE, GPU_LARGE = 1 << 10, 1 << 22, 1 << 25  # elements
ROUNDS, SHORTEST_ROUND, PATIENCE = 7, 0.005, 0.2  # seconds; no round after the second starts later than that
SMALL_BOUND, LARGE_BOUND = 1.5, 1.2  # a case loses above these ratios
TOLERANCE = 1e-3  # of the norm: the tests check accuracy, and this only that both sides do the same job
MIB = 1 << 20

Step = ours.Step | peer.Step


def seconds_a_step(step: Step) -> float:
    """The least of several rounds."""

    def round_of(steps: int) -> float:
        start = time.perf_counter()
        step.run(steps)
        return (time.perf_counter() - start) / steps

    deadline = time.perf_counter() + PATIENCE
    times = [round_of(1)]
    while len(times) < 2 or (len(times) <= ROUNDS and time.perf_counter() < deadline):
        times.append(round_of(1 + int(SHORTEST_ROUND / min(times))))
    return min(times)


def peak_bytes(step: Step, gpu: Any) -> int:
    """What one step adds to the memory in use. On a GPU both sides keep what they free, so that shows."""

    def kilobytes(field: str) -> int:
        return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])

    step.free_caches()
    if gpu:
        free = gpu.cuda.runtime.memGetInfo()[0]
        step.run(1)
        return int(free - gpu.cuda.runtime.memGetInfo()[0])
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # which resets the peak
    before = kilobytes("VmRSS")
    step.run(1)
    return 1024 * (kilobytes("VmHWM") - before)


def agree(mine: Any, theirs: Any) -> bool:
    """Poles aside, where conventions differ."""
    if mine.shape != theirs.shape:
        return False
    regular = np.isfinite(theirs)
    mine, theirs = (x[regular].astype(np.result_type(x, float)) for x in (mine, theirs))
    return bool(np.linalg.norm(mine - theirs) <= TOLERANCE * np.linalg.norm(theirs))


@dataclass
class Figures:
    """Of one size. The peer's are None if no peer is installed."""

    seconds: float
    peak: int
    peer_seconds: float | None = None
    peer_peak: int | None = None
    wrong: bool = False

    @property
    def ratio(self) -> float | None:
        return self.seconds / self.peer_seconds if self.peer_seconds else None


class Bench:
    def __init__(self, build: Path, gpu: bool, rows: list[Row], expressions: dict[str, str]) -> None:
        self.library, self.peer = ours.Library(build, rows, expressions), peer.Peer(gpu)
        self.expressions = expressions
        self.gpu = self.peer.xp if gpu else None

    def peer_steps(self, row: Row, inputs: Inputs) -> list[tuple[peer.Step, Any]]:
        """Those that can run here, with their results."""
        steps = []
        for expression in row.peers:
            with contextlib.suppress(NameError, AttributeError, NotImplementedError):
                step = peer.Step(self.peer, expression, inputs)
                steps.append((step, step.result()))
        return steps

    def measure(self, row: Row, case: str, n: int, peers: bool = True, timed: bool = True) -> Figures:
        inputs = Inputs(self.expressions, n, case)
        with contextlib.closing(ours.Step(self.library, row, inputs)) as step:
            result = step.result()
            figures = Figures(seconds_a_step(step), peak_bytes(step, self.gpu)) if timed else Figures(0, 0)
            step.free_caches()
        steps = self.peer_steps(row, inputs) if peers else []
        figures.wrong = bool(steps) and row.compared and not agree(result, steps[0][1])
        if steps and timed:
            figures.peer_seconds, best = min((seconds_a_step(s), i) for i, (s, _) in enumerate(steps))
            figures.peer_peak = peak_bytes(steps[best][0], self.gpu)
        return figures


@dataclass
class Outcome:
    row: Row
    case: str
    small: Figures
    tenth: Figures
    large: Figures

    HEADS = ("small us", "ratio", "large ms", "ratio", "growth", "MiB", "peer's")

    def cells(self) -> list[str]:
        small, large = self.small, self.large
        return [
            *(cell(1e6 * small.seconds), cell(small.ratio, ".2f")),
            *(cell(1e3 * large.seconds, ".2f"), cell(large.ratio, ".2f")),
            cell(large.seconds / self.tenth.seconds, ".0f"),
            *(cell(peak and peak / MIB, ".0f") for peak in (large.peak, large.peer_peak)),
        ]

    def name(self) -> str:
        return f"{self.row.ours} {self.case}" + " WRONG" * (self.small.wrong or self.large.wrong)


def print_summary(outcomes: list[Outcome]) -> None:
    def summary(area: str, chosen: list[Outcome]) -> list[str]:
        cells = [area, str(len(chosen))]
        for size, bound in ("small", SMALL_BOUND), ("large", LARGE_BOUND):
            ratios = [ratio for o in chosen if (ratio := getattr(o, size).ratio)]
            cells += [cell(statistics.geometric_mean(ratios) if ratios else None, ".2f")]
            cells += [str(sum(ratio > bound for ratio in ratios))]
        return cells

    own = [o for o in outcomes if not o.row.vendor]
    areas = {o.row.area: [p for p in own if p.row.area == o.row.area] for o in own}
    areas |= {"all of those": own, "vendors' routines": [o for o in outcomes if o.row.vendor]}
    heads = ["area", "cases", "small", f"over {SMALL_BOUND}", "large", f"over {LARGE_BOUND}"]
    print_table("Geometric means of the ratios", heads, [summary(*area) for area in areas.items()])
    losing = sorted(
        (o for o in outcomes if (o.large.ratio or 0) > LARGE_BOUND), key=lambda o: o.large.ratio or 0
    )
    rows = [[o.name(), *o.cells()] for o in reversed(losing)]
    print_table("Cases that lose on large inputs", ["case", *Outcome.HEADS], rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", metavar="REGEX", help="areas or calls to run; default: all")
    parser.add_argument("--backend", choices=("cpu", "cuda", "opencl"), default="cpu")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--check", action="store_true", help="only compare the results, on small inputs")
    args = parser.parse_intermixed_args()
    os.environ["AF_DEFAULT_BACKEND"] = args.backend
    os.environ.setdefault("AF_CPU_JIT", "sync")
    np.seterr(all="ignore")

    expressions, rows = read_table()
    if left_out := functions_left_out(rows):
        sys.exit(f"table.txt has no row for: {' '.join(left_out)}")
    rows = [row for row in rows if re.search("|".join(args.patterns), f"{row.area} {row.ours}")]
    if not rows:
        parser.error("no row matches")
    gpu = args.backend != "cpu"
    bench = Bench(args.build, gpu, rows, expressions)
    cases = [(row, case) for row in rows for case in row.cases]
    if args.check:
        wrong = [
            (row.ours, case) for row, case in cases if bench.measure(row, case, SMALL, timed=False).wrong
        ]
        print(f"{len(wrong)} of {len(cases)} cases differ from {bench.peer.title}", *wrong, sep="\n")
        return bool(wrong)

    print(f"gpuarray {args.backend} beside {bench.peer.title}; growth is from a tenth of the large size\n")
    print(*(f"{head:>9}" for head in Outcome.HEADS))
    outcomes = []
    for row, case in cases:
        n = (GPU_LARGE if gpu else LARGE) // row.divisor
        sizes = ((SMALL, True), (n // 10, False), (n, True))
        outcomes.append(Outcome(row, case, *(bench.measure(row, case, *size) for size in sizes)))
        print(*(f"{text:>9}" for text in outcomes[-1].cells()), "", outcomes[-1].name(), flush=True)
    print_summary(outcomes)
    return any(o.small.wrong or o.large.wrong for o in outcomes)


if __name__ == "__main__":
    sys.exit(main())
