#!/usr/bin/env python3
"""Times the whole programs of bench/programs beside the installed peers, and compares their checks.

The tables go to standard output, and progress to standard error. It fails if a check disagrees.
"plain" is the same program as af_ calls that release as they go, with no scopes. "cpp" is in ArrayFire's C++.
"recorded" has its step in a recorded function. The CPU's kernels are compiled at once: AF_CPU_JIT=sync.
"""

import argparse
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import chart
from report import Rows, cell, print_mean, print_table, value
from run import HERE, Child

SCI = [
    "lbm",
    "heat3d",
    "heat3d_self",
    "fdtd2d",
    "hdiff",
    "spectral",
    "mandelbrot",
    "heston",
    "deposit",
    "deposit_any_order",
    "kmeans_full",
    "cavity",
]
KINDS = ["gray_scott", "wave", "sor", "multigrid", "lu", "thomas", "lorenz", "nbody", "rnn", "floyd"]
ML = ["gpt2_decode", "mlp_train", "mlp_automatic", "gpt2_prefill", "attention", "conv_layer"]
GRADIENTS = ["wave_gradient", "torus_gradient", "wave_recomputed"]
# By the name of the source file. Each group has a table and means of its own.
GROUPS = {"sci": SCI, "kinds": KINDS, "ml": ML, "gradients": GRADIENTS}
TITLES = {
    "sci": "Scientific programs",
    "kinds": "Other kinds of program",
    "ml": "Machine learning",
    "gradients": "Gradients",
}
GROUP_OF = {name: group for group, names in GROUPS.items() for name in names}
# Other ways in which a peer's users would write a program. The peer's time is that of its fastest way.
VARIANTS = {"kmeans_full": "kmeans_scatter", "attention": "attention_sdpa", "mlp_train": "mlp_train_manual"}
# Other ways in which our users would write one. Each is set beside that program's peers, and is in no mean.
OUR_VARIANTS = {"deposit_any_order": "deposit", "mlp_automatic": "mlp_train"}

# For each peer, the command that runs each group, where it has one.
COMMANDS = {
    "numpy": ("sci_peers.py numpy", "kinds_peers.py numpy", "ml_numpy.py", ""),
    "cupy": ("sci_peers.py cupy", "kinds_peers.py cupy", "", ""),
    "torch": ("", "", "ml_torch.py eager", ""),
    "torch.compile": ("sci_peers.py compile", "kinds_peers.py compile", "ml_torch.py compile", ""),
    "torch.graphs": ("", "", "ml_torch.py reduce-overhead", ""),  # torch.compile, replaying CUDA graphs
    "jax": ("sci_peers.py jax", "kinds_peers.py jax", "", "gradients_peers.py jax"),
    "jax.rolled": ("", "kinds_peers.py rolled", "", "gradients_peers.py rolled"),  # with no loop unrolled
}
USUAL_PEERS = {
    "cpu": ["numpy", "torch", "torch.compile", "jax", "jax.rolled"],
    "gpu": ["cupy", "torch", "torch.compile", "torch.graphs", "jax", "jax.rolled"],
}
# With --together, torch.compile's programs of a group are shared among this many processes.
SLOW_COMPILER_SHARES = 5
FORMS = ["recorded", "plain", "cpp"]

# How far two checks may differ, relatively. They are printed to five digits, and computed in f32.
TOLERANCE = 2e-4
TOLERANCES = {
    "attention": 2e-3,  # two roundings to f16
    "heston": 0.034,  # each library has its own draws: four standard errors of a difference at 2^15 paths
}
LINE = re.compile(r"(\w+) +([\d.]+) us/step(?:.*launched/step +([\d.]+))?.* check (\S+)")


def agree(name: str, ours: float, theirs: float) -> bool:
    return abs(ours - theirs) <= TOLERANCES.get(name, TOLERANCE) * abs(theirs)


def headers_of(library: Path) -> Path | None:
    """Those of an installation, or of the source tree around a build folder."""
    folders = (parent / "include" for parent in library.parents[:2])
    return next((folder for folder in folders if (folder / "gpuarray.h").is_file()), None)


@dataclass
class Run:
    args: argparse.Namespace
    folder: Path
    columns: dict[str, Rows] = field(default_factory=dict)
    all_ran: bool = True

    @property
    def names(self) -> dict[str, list[str]]:
        """The chosen programs, by group."""
        chosen = {group: [name for name in self.args.names if name in GROUPS[group]] for group in GROUPS}
        return {group: names for group, names in chosen.items() if names}

    def collect(self, column: str, child: Child) -> None:
        """Keeps each program's least time, and every check."""
        self.all_ran &= child.finish(self.args.timeout)
        programs = {variant: name for name, variant in VARIANTS.items()}
        rows = self.columns.setdefault(column, {})
        for match in filter(None, map(LINE.match, child.lines())):
            row = rows.setdefault(programs.get(match[1], match[1]), {"us": float(match[2]), "checks": []})
            row["us"] = min(row["us"], float(match[2]))
            row["kernels"] = float(match[3]) if match[3] else None
            row["checks"].append(float(match[4]))

    def size(self, name: str) -> str:
        return "small" if name in ML and self.args.size == "medium" else str(self.args.size)

    def build_baseline(self) -> None:
        """Compiles the programs again, since a version's inline functions go with its library."""
        library, headers = self.args.baseline, headers_of(self.args.baseline)
        for group in self.names:
            files = [f"{HERE}/programs/{group}.c", "-o", f"{self.folder}/programs_{group}"]
            link = [f"{library}/libgpuarray.so.1", f"-Wl,-rpath,{library}", "-lm"]
            if subprocess.run([os.environ.get("CC", "cc"), "-O2", f"-I{headers}", *files, *link]).returncode:
                sys.exit(f"{group}.c does not compile against {headers} and {library}")

    def time_ours(self, name: str) -> None:
        """The builds take turns, and turns at going first."""
        program = f"programs_{GROUP_OF[name]}"
        builds = [("gpuarray", self.args.bin / program), ("recorded", self.args.bin / program)]
        for form in ("plain", "cpp"):
            if (built := self.args.bin / f"{program}_{form}").is_file():
                builds.append((form, built))
        if self.args.baseline:
            builds.append(("baseline", self.folder / program))
        builds = [build for build in builds if build[0] in ("gpuarray", "baseline", *self.args.forms)]
        settings = {"AF_DEFAULT_BACKEND": self.args.backend}
        for _ in range(self.args.rounds):
            for column, path in builds:
                command = [str(path), self.size(name), name] + ["recorded"] * (column == "recorded")
                self.collect(column, Child(column, command, self.folder, settings))
            builds.reverse()

    def peer_commands(self, peer: str) -> Iterator[list[str]]:
        for command, group in zip(COMMANDS[peer], GROUPS, strict=True):
            names = self.names.get(group)
            if command and names:
                script, *words = command.split()
                names = list(dict.fromkeys(OUR_VARIANTS.get(name, name) for name in names))
                if script != "ml_numpy.py":
                    names += [VARIANTS[name] for name in names if name in VARIANTS]
                start = [sys.executable, "-B", str(HERE / "programs" / script), *words, self.size(names[0])]
                shares = SLOW_COMPILER_SHARES if self.args.together and peer.startswith("torch.") else 1
                yield from ([*start, *names[i::shares]] for i in range(min(shares, len(names))))

    def time_peers(self) -> None:
        settings = {"CUDA_VISIBLE_DEVICES": "", "JAX_PLATFORMS": "cpu"} if self.args.device == "cpu" else {}
        wait = ["--wait"] * self.args.together
        children: Iterable[Child] = (
            Child(peer, command + wait, self.folder, settings)
            for peer in self.args.peers
            for command in self.peer_commands(peer)
        )
        if self.args.together:
            children = list(children)
            for child in children:
                child.await_ready(self.args.timeout)
        for child in children:
            self.collect(child.label, child)
        for rows in (self.columns.get(peer, {}) for peer in self.args.peers):
            rows.update({variant: rows[name] for variant, name in OUR_VARIANTS.items() if name in rows})

    def report(self, group: str) -> bool:
        """Returns whether every program of the group ran, and its checks agree."""
        names, ours = self.names[group], self.columns["gpuarray"]
        columns = {column: rows for column, rows in self.columns.items() if rows.keys() & names}
        plain = columns.get("plain", {})
        plain_ratios: list[float | None] = []
        rivals = {"the best peer": [columns[peer] for peer in self.args.peers if peer in columns]}
        rivals["the baseline"] = [self.columns["baseline"]] if self.args.baseline else []
        ratios: dict[str, list[float | None]] = {against: [] for against, rows in rivals.items() if rows}
        recorded_ratios: list[float | None] = []
        table, all_agree = [], True
        for name in names:
            checks = {column: rows[name]["checks"] for column, rows in columns.items() if name in rows}
            mine = checks.get("gpuarray", [float("nan")])[0]
            others = [column for column in checks if not all(agree(name, mine, x) for x in checks[column])]
            right = name in ours and not others
            all_agree &= right
            for against, figures in ratios.items():
                best = min(filter(None, (value(rows, name) for rows in rivals[against])), default=None)
                figures.append(value(ours, name) / best if best and right else None)
            best = min(filter(None, (value(rows, name) for rows in rivals["the best peer"])), default=None)
            recorded = value(columns.get("recorded", {}), name)
            recorded_ratios.append(recorded / best if recorded and best and right else None)
            plain_ratios.append(value(plain, name) / value(ours, name) if right and name in plain else None)
            compared = checks.keys() - {"gpuarray", *FORMS}
            outcome = "FAILED" if name not in ours else "agree" if compared else "not compared"
            of_plain = [cell(plain_ratios[-1], ".3f"), cell(value(plain, name, "kernels"))] if plain else []
            table.append(
                [
                    name,
                    *(cell(value(rows, name)) for rows in columns.values()),
                    *(cell(figures[-1], ".3f") for figures in ratios.values()),
                    cell(recorded_ratios[-1], ".3f"),
                    cell(value(ours, name, "kernels")),
                    *of_plain,
                    "DIFFER: " + ", ".join(others) if others and name in ours else outcome,
                ]
            )
        heads = ["name", *columns, *(f"to {against}" for against in ratios), "recorded to peer", "kernels"]
        heads += ["plain to scoped", "plain kernels", "checks"] if plain else ["checks"]
        title = f"{TITLES[group]}: microseconds a step on {self.args.backend}, at size {self.size(names[0])}"
        print_table(title, heads, table)
        means = {"the best peer, when recorded": recorded_ratios}
        means["the scoped form, for the plain one"] = plain_ratios
        for against, figures in (ratios | means).items():
            counted = [x for name, x in zip(names, figures, strict=True) if name not in OUR_VARIANTS]
            print_mean(against, counted, None)
        return all_agree


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=", ".join([*GROUP_OF, *GROUPS]) + "; default: all")
    add("--backend", choices=("cpu", "cuda", "opencl"), default="cpu")
    add("--device", choices=USUAL_PEERS, help="picks the size and the peers; default: by the backend")
    add(
        "--size",
        choices=("small", "medium", "full"),
        help="at medium, the CPU's default, machine learning runs small",
    )
    add("--peers", help="a list with commas, or none; default: all that are installed")
    add(
        "--forms", default=",".join(FORMS), help="our other forms, with commas, or none; default: %(default)s"
    )
    add("--together", action="store_true", help="a GPU's peers compile side by side, which takes much memory")
    add("--baseline", type=Path, metavar="FOLDER", help="has another build of libgpuarray.so.1 to time too")
    add("--rounds", type=int, default=3, help="runs of each build, of which the fastest counts; default: 3")
    add("--chart", type=Path, metavar="FILE", help="draw the results as SVG")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="for each process; default: 600")
    add("--bin", type=Path, default=HERE.parent / "build" / "bin", help="the folder of the built programs")
    args = parser.parse_intermixed_args()

    args.device = args.device or ("cpu" if args.backend == "cpu" else "gpu")
    args.size = args.size or ("medium" if args.device == "cpu" else "full")
    usual = USUAL_PEERS[args.device]
    installed = [peer for peer in usual if importlib.util.find_spec(peer.partition(".")[0])]
    args.peers = installed if args.peers is None else [] if args.peers == "none" else args.peers.split(",")
    args.forms = [] if args.forms == "none" else args.forms.split(",")
    if args.together and args.device == "cpu":
        parser.error("--together is for a GPU")
    for kind, given, allowed in (
        ("program", args.names, [*GROUP_OF, *GROUPS]),
        ("peer", args.peers, usual),
        ("form", args.forms, FORMS),
    ):
        for name in given:
            if name not in allowed:
                parser.error(f"'{name}' is not a {kind} here; expected one of {', '.join(allowed)}")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    args.names = [name for word in args.names or GROUPS for name in GROUPS.get(word, [word])]
    args.bin = args.bin.resolve()
    args.baseline = args.baseline and args.baseline.resolve()
    if args.baseline and not headers_of(args.baseline):
        parser.error(f"include/gpuarray.h is in neither of the two folders above {args.baseline}")
    library = args.baseline and args.baseline / "libgpuarray.so.1"
    for path in (*(args.bin / f"programs_{GROUP_OF[name]}" for name in args.names), library):
        if path and not path.is_file():
            parser.error(f"{path} is missing")
    return args


def main() -> int:
    args = arguments()
    with tempfile.TemporaryDirectory() as folder:
        run = Run(args, Path(folder))
        if args.baseline:
            run.build_baseline()
        for name in args.names:
            run.time_ours(name)
        run.time_peers()
    agreed = [run.report(group) for group in run.names]
    if args.chart:
        columns = {column: run.columns.get(column, {}) for column in ("gpuarray", *args.peers)}
        note = f"Whole programs on {args.backend}, at size {args.size}"
        args.chart.write_text(chart.draw(args.names, columns, note), encoding="utf-8")
    return 0 if all(agreed) and run.all_ran else 1


if __name__ == "__main__":
    sys.exit(main())
