#!/usr/bin/env python3
"""Times every computing function beside NumPy and SciPy, or CuPy. functions/table.txt has the rows."""

import argparse
import contextlib
import ctypes
import multiprocessing
import os
import re
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from functions import ours, peer
from functions.inputs import Inputs, np
from functions.table import Row, functions_left_out, read_table
from report import cell, print_table

SMALL, LARGE, GPU_LARGE = 1 << 10, 1 << 22, 1 << 25  # elements
ROUNDS, PATIENCE = 7, 0.2  # seconds; no round after the second starts later than that
SHORTEST_ROUND, GPU_SHORTEST_ROUND = 0.005, 0.001  # seconds
MOST_COMPARED = 1 << 20  # elements, evenly spaced
SMALL_BOUND, LARGE_BOUND = 1.5, 1.2  # a case loses above these ratios
TOLERANCE = 1e-3  # of the norm: the tests check accuracy, and this only that both sides do the same job
MIB = 1 << 20

Step = ours.Step | peer.Step


def seconds_a_step(step: Step, shortest_round: float) -> float:
    """The least of several rounds."""

    def round_of(steps: int) -> float:
        start = time.perf_counter()
        step.run(steps)
        return (time.perf_counter() - start) / steps

    deadline = time.perf_counter() + PATIENCE
    times = [round_of(1)]
    while len(times) < 2 or (len(times) <= ROUNDS and time.perf_counter() < deadline):
        times.append(round_of(1 + int(shortest_round / min(times))))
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
    mine, theirs = (x[:: x.size // MOST_COMPARED | 1] for x in (mine, theirs))
    regular = np.isfinite(theirs)
    mine, theirs = (x[regular].astype(np.result_type(x, float)) for x in (mine, theirs))
    return bool(np.linalg.norm(mine - theirs) <= TOLERANCE * np.linalg.norm(theirs))


@dataclass
class Figures:
    """Of one size. The peer's are None if no peer is installed."""

    seconds: float
    peak: int | None
    peer_seconds: float | None = None
    peer_peak: int | None = None
    wrong: bool = False

    @property
    def ratio(self) -> float | None:
        return self.seconds / self.peer_seconds if self.peer_seconds else None


class Bench:
    """`turn` is a lock, if other processes share the GPU. Then no peak is given: theirs would count."""

    def __init__(self, args: argparse.Namespace, rows: list[Row], turn: Any = None) -> None:
        self.expressions, gpu = read_table()[0], args.backend != "cpu"
        self.library, self.peer = ours.Library(args.build, rows, self.expressions), peer.Peer(gpu)
        self.gpu, self.turn = self.peer.xp if gpu else None, turn

    def time(self, step: Step) -> float:
        with self.turn or contextlib.nullcontext():
            return seconds_a_step(step, GPU_SHORTEST_ROUND if self.gpu else SHORTEST_ROUND)

    def peak(self, step: Step) -> int | None:
        return None if self.turn else peak_bytes(step, self.gpu)

    def peer_steps(self, row: Row, inputs: Inputs, number: bool) -> list[tuple[peer.Step, Any]]:
        """Those that can run here, with their results. CuPy lacks many functions, options and types."""
        steps = []
        for expression in row.peers:
            with contextlib.suppress(Exception if self.gpu else NameError):
                step = peer.Step(self.peer, expression, inputs, number)
                steps.append((step, step.result()))
        return steps

    def measure(self, row: Row, case: str, n: int, peers: bool = True, timed: bool = True) -> Figures:
        inputs = Inputs(self.expressions, n, case)
        with contextlib.closing(ours.Step(self.library, row, inputs)) as step:
            result = step.result()
            figures = Figures(self.time(step), self.peak(step)) if timed else Figures(0, 0)
            step.free_caches()
        steps = self.peer_steps(row, inputs, step.gives_number) if peers else []
        figures.wrong = bool(steps) and row.compared and not agree(result, steps[0][1])
        if steps and timed:
            figures.peer_seconds, best = min((self.time(s), i) for i, (s, _) in enumerate(steps))
            figures.peer_peak = self.peak(steps[best][0])
            steps[best][0].free_caches()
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
            *(cell(1e3 * large.seconds, ".3f"), cell(large.ratio, ".2f")),
            cell(large.seconds / self.tenth.seconds, ".0f"),
            *(cell(peak and peak / MIB, ".0f") for peak in (large.peak, large.peer_peak)),
        ]

    def name(self) -> str:
        return f"{self.row.ours} {self.case}" + " WRONG" * (self.small.wrong or self.large.wrong)


bench: Bench  # this process's


def start_bench(args: argparse.Namespace, rows: list[Row], turn: Any = None) -> None:
    global bench
    bench = Bench(args, rows, turn)


def outcome_of(job: tuple[Row, str]) -> Outcome:
    n = (GPU_LARGE if bench.gpu else LARGE) // job[0].divisor
    sizes = ((SMALL, True), (n // 10, False), (n, True))
    return Outcome(*job, *(bench.measure(*job, *size) for size in sizes))


def outcomes_of(args: argparse.Namespace, rows: list[Row]) -> Iterator[Outcome]:
    cases = [(row, case) for row in rows for case in row.cases]
    if args.jobs == 1:
        start_bench(args, rows)
        yield from map(outcome_of, cases)
        return
    processes = multiprocessing.get_context("fork")
    with processes.Pool(args.jobs, start_bench, (args, rows, processes.Lock())) as pool:
        yield from pool.imap_unordered(outcome_of, cases)


def print_summary(outcomes: list[Outcome]) -> None:
    def summary(area: str, chosen: list[Outcome]) -> list[str]:
        cells = [area, str(len(chosen))]
        for size, bound in ("small", SMALL_BOUND), ("large", LARGE_BOUND):
            ratios = [ratio for o in chosen if (ratio := getattr(o, size).ratio)]
            cells += [cell(statistics.geometric_mean(ratios) if ratios else None, ".2f")]
            cells += [str(sum(ratio > bound for ratio in ratios))]
        return cells

    own = [o for o in outcomes if not o.row.vendor]
    areas = {area: [p for p in own if p.row.area == area] for area in sorted({o.row.area for o in own})}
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
    parser.add_argument(
        "--jobs", type=int, default=1, help="processes that make inputs and compile for a GPU"
    )
    args = parser.parse_intermixed_args()
    if args.jobs < 1 or (args.jobs > 1 and args.backend == "cpu"):
        parser.error("--jobs must be at least 1, and on the CPU it must be 1")
    os.environ["AF_DEFAULT_BACKEND"] = args.backend
    os.environ.setdefault("AF_CPU_JIT", "sync")
    np.seterr(all="ignore")

    rows = read_table()[1]
    if left_out := functions_left_out(rows):
        sys.exit(f"table.txt has no row for: {' '.join(left_out)}")
    rows = [row for row in rows if re.search("|".join(args.patterns), f"{row.area} {row.ours}")]
    if not rows:
        parser.error("no row matches")
    if args.check:
        start_bench(args, rows)
        cases = [(row, case) for row in rows for case in row.cases]
        wrong = [
            (row.ours, case) for row, case in cases if bench.measure(row, case, SMALL, timed=False).wrong
        ]
        print(
            f"{len(wrong)} of {len(cases)} cases differ from {peer.title(bool(bench.gpu))}", *wrong, sep="\n"
        )
        return bool(wrong)

    title = peer.title(args.backend != "cpu")
    print(f"gpuarray {args.backend} beside {title}; growth is from a tenth of the large size\n")
    print(*(f"{head:>9}" for head in Outcome.HEADS))
    outcomes = []
    for outcome in outcomes_of(args, rows):
        outcomes.append(outcome)
        print(*(f"{text:>9}" for text in outcome.cells()), "", outcome.name(), flush=True)
    print_summary(outcomes)
    return any(o.small.wrong or o.large.wrong for o in outcomes)


if __name__ == "__main__":
    sys.exit(main())
