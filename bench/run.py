#!/usr/bin/env python3
"""Times gpuarray beside the installed peers, and prints the times, their ratios and the targets.

The tables go to standard output, and progress to standard error.
"""

import argparse
import dataclasses
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import chart
from report import LABELS, PROGRAM_TARGETS, TARGETS, Results, Rows, print_report

HERE = Path(__file__).resolve().parent
# On a GPU, NumPy and SciPy run only the conjugate gradients.
PEERS = {"gpu": ["cupy", "torch", "torch.compile", "jax", "numpy"], "cpu": ["numpy", "numexpr", "jax"]}
BENCH_COLUMNS = ("us", "first", "kernels", "share", "peak", "error", "check")
PROGRAM_COLUMNS = ("us", "first", "kernels", "steps", "result", "check")
PEER_COLUMNS = ("us", "first", "steps", "result")
STARTED = time.monotonic()


def say(message: str) -> None:
    print(f"[{time.monotonic() - STARTED:.0f} s] {message}", file=sys.stderr, flush=True)


def parse_word(word: str) -> Any:
    if word in ("ok", "WRONG"):
        return word
    return None if word == "-" else float(word[:-1]) / 100 if word.endswith("%") else float(word)


def parse(lines: list[str], columns: tuple[str, ...]) -> Rows:
    return {
        words[0]: dict(zip(columns, map(parse_word, words[1:]), strict=False))
        for words in map(str.split, lines)
        if words and words[0] in (*TARGETS, *PROGRAM_TARGETS, "start_up")
    }


class Child:
    """A process that prints to a file, so that what it measured outlives a crash or a hang."""

    def __init__(self, label: str, command: list[str], folder: Path, settings: dict[str, str]) -> None:
        self.label, self.started = label, time.monotonic()
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as output:
            self.output = Path(output.name)
            env = {"AF_CPU_JIT": "sync"} | os.environ | settings
            self.process = subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=output, bufsize=0)

    def lines(self) -> list[str]:
        return self.output.read_text(errors="replace").split("\n")[:-1]

    def version(self) -> str | None:
        """A peer gives it once it has compiled everything."""
        return next((line.split()[1] for line in self.lines() if line.startswith("ready ")), None)

    def await_ready(self, limit: float) -> None:
        while self.process.poll() is None and not self.version():
            if time.monotonic() - self.started > limit:
                say(f"{self.label} was not ready in {limit:g} s")
                self.process.kill()
                self.process.wait()
            time.sleep(0.1)

    def finish(self, limit: float) -> bool:
        """Lets it go on to the end, and returns whether it succeeded."""
        try:
            self.process.communicate(b"\n", timeout=limit)
        except subprocess.TimeoutExpired:
            say(f"{self.label} did not finish in {limit:g} s")
            self.process.kill()
        status = self.process.wait()
        say("\n".join([self.label + (f" failed with status {status}" if status else ""), *self.lines()]))
        return status == 0


@dataclasses.dataclass
class Run:
    args: argparse.Namespace
    folder: Path
    results: Results
    all_ran: bool = True

    def save(self) -> None:
        if self.args.save:
            self.args.save.write_text(json.dumps(dataclasses.asdict(self.results), indent=1) + "\n")

    def call(self, label: str, command: list[str], backend: str) -> list[str]:
        # The drivers' caches start empty too, or the first call would not compile from nothing.
        caches = ("AF_JIT_KERNEL_CACHE_DIRECTORY", "CUDA_CACHE_PATH", "POCL_CACHE_DIR")
        settings = {name: str(self.folder / f"{backend}-{name}") for name in caches}
        child = Child(label, command, self.folder, settings | {"AF_DEFAULT_BACKEND": backend})
        self.all_ran &= child.finish(self.args.timeout)
        return child.lines()

    def time_ours(self, backend: str, workloads: list[str], programs: list[str]) -> None:
        rows: Rows = {}
        self.results.ours[backend] = rows
        size = f"--size={self.results.device}"
        if workloads:
            bench = [str(self.args.bin / "bench"), size, *workloads]
            lines = self.call(backend, bench, backend)
            rows |= parse(lines, BENCH_COLUMNS)
            self.results.notes[backend] = "; ".join(lines[:2])
            again = parse(self.call(f"{backend}, from disk", [*bench, "--first"], backend), BENCH_COLUMNS)
            for name in rows.keys() & again:
                rows[name]["from_disk"] = again[name]["first"]
        if programs:
            command = [str(self.args.bin / "loops"), size, *self.matrix_option(), *programs]
            rows |= parse(self.call(f"{backend}, loops", command, backend), PROGRAM_COLUMNS)
        self.save()

    def matrix_option(self) -> list[str]:
        return [f"--mtx={self.args.mtx}"] if self.args.mtx else []

    def time_peers(self, peers: list[str], names: list[str]) -> None:
        """They import and compile side by side, which is most of their time, and are then timed in turn."""
        children = {}
        for peer in peers:
            host_only = peer == "numpy" and self.results.device == "gpu"
            own = [name for name in names if name.startswith("cg_") or not host_only]
            if importlib.util.find_spec(peer.partition(".")[0]) is None:
                self.results.notes[LABELS[peer]] = "not installed"
            elif own:
                command = [sys.executable, str(HERE / "peers.py"), "--wait", *self.matrix_option()]
                children[peer] = Child(peer, [*command, peer, self.results.device, *own], self.folder, {})
        for peer, child in children.items():
            child.await_ready(self.args.timeout)
            self.results.notes[LABELS[peer]] = child.version() or "failed to start"
        for peer, child in children.items():
            self.all_ran &= child.finish(self.args.timeout)
            self.results.peers[peer] = parse(child.lines(), PEER_COLUMNS)
            self.save()

    def time_scaling(self, workloads: list[str]) -> None:
        def core(cpu: int) -> str:
            return Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text()

        # A core's second hardware thread comes after every core's first.
        allowed = sorted(os.sched_getaffinity(0))
        cpus = sorted(
            allowed, key=lambda cpu: sum(core(other) == core(cpu) for other in allowed if other < cpu)
        )
        self.results.notes["scaling"] = f"{len(cpus)} CPUs on {len(set(map(core, cpus)))} cores"
        for count in sorted({min(count, len(cpus)) for count in (1, 2, 4, 8, 16)}):
            pinned = ["taskset", "-c", ",".join(map(str, cpus[:count]))]
            command = [*pinned, str(self.args.bin / "bench"), "--quick", *workloads]
            self.results.scaling[str(count)] = parse(
                self.call(f"{count} CPUs", command, "cpu"), BENCH_COLUMNS
            )
            self.save()


def arguments() -> argparse.Namespace:
    known = [*TARGETS, *PROGRAM_TARGETS]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=", ".join(known) + "; default: all")
    add("--backend", choices=("cpu", "cuda", "opencl"), default="cpu")
    add("--opencl", action="store_true", help="time OpenCL too, beside the backend")
    add("--device", choices=PEERS, help="picks sizes and peers; default: by the backend")
    add("--peers", help="a list with commas, or none; default: all that are installed")
    add(
        "--mtx",
        type=Path,
        metavar="FILE",
        help="a symmetric positive definite matrix, for cg_file and cg_recorded",
    )
    add("--scaling", action="store_true", help="time the CPU backend on 1 to 16 CPUs too")
    add("--save", type=Path, metavar="FILE", help="write the results as JSON, as they come")
    add("--load", type=Path, metavar="FILE", help="report saved results instead of measuring")
    add("--chart", type=Path, metavar="FILE", help="draw the results as SVG")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="for each process; default: 600")
    add("--bin", type=Path, default=HERE.parent / "build" / "bin", help="the folder of the built programs")
    args = parser.parse_intermixed_args()

    args.device = args.device or ("cpu" if args.backend == "cpu" else "gpu")
    usual = PEERS[args.device]
    args.peers = usual if args.peers is None else [] if args.peers == "none" else args.peers.split(",")
    for kind, given, allowed in (("workload", args.names, known), ("peer", args.peers, usual)):
        for name in given:
            if name not in allowed:
                parser.error(f"'{name}' is not a {kind} here; expected one of {', '.join(allowed)}")
    from_file = {"cg_file", "cg_recorded"}
    if from_file & set(args.names) and not args.mtx:
        parser.error("cg_file and cg_recorded need --mtx")
    args.names = args.names or [name for name in known if args.mtx or name not in from_file]
    args.bin = args.bin.resolve()
    for path in (args.load,) if args.load else (args.mtx, args.bin / "bench", args.bin / "loops"):
        if path and not path.is_file():
            parser.error(f"{path} is missing")
    for path in (args.save, args.chart):
        if path and (path.is_dir() or not path.parent.is_dir()):
            parser.error(f"{path} is not a file in a folder that exists")
    return args


def measure(args: argparse.Namespace) -> Run:
    workloads = [name for name in args.names if name in TARGETS]
    with tempfile.TemporaryDirectory() as folder:
        run = Run(args, Path(folder), Results(args.device))
        for backend in dict.fromkeys([args.backend, *(["opencl"] if args.opencl else [])]):
            run.time_ours(backend, workloads, [name for name in args.names if name in PROGRAM_TARGETS])
        run.time_peers(args.peers, args.names)
        if args.scaling and workloads:
            run.time_scaling(workloads)
    run.save()
    return run


def main() -> int:
    args = arguments()
    if args.load:
        try:
            results, all_ran = Results(**json.loads(args.load.read_text())), True
        except (ValueError, TypeError) as error:
            sys.exit(f"{args.load} is not a file written by --save: {error}")
    else:
        run = measure(args)
        results, all_ran = run.results, run.all_ran
    print_report(results)
    if args.chart:
        note = next(iter(results.notes.values()), "")
        args.chart.write_text(chart.draw(results.names, results.columns, note), encoding="utf-8")
    return 0 if all_ran else 1


if __name__ == "__main__":
    sys.exit(main())
