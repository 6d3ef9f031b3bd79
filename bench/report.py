"""The targets, and the tables that set a run's results beside them, in Markdown."""

import statistics
from dataclasses import dataclass, field
from typing import Any

# Our time over the best peer's: on a GPU, and on the CPU, where the peers are NumPy, SciPy and numexpr.
TARGETS = {
    "chain": (1.02, 0.35),
    "black_scholes": (1.05, 0.07),
    "distance": (0.92, 0.25),
    "pi": (0.5, 0.15),
    "softmax": (1.05, 0.2),
    "column_sum": (1.0, 0.7),
    "kmeans": (0.7, 0.1),
    "heat": (1.0, 0.15),
    "transpose": (1.0, 0.15),
    "scan": (0.95, 0.25),
    "sort": (1.25, 1.0),
    "fft": (1.02, 0.5),
    "gemm": (1.02, 1.05),
    "small": (0.12, 0.25),
}
# Our time over CuPy's.
PROGRAM_TARGETS = {"cg_file": 0.5, "cg_recorded": 0.5, "cg_poisson": 1.0, "heat_loop": None}
OPENCL_TARGET = 1.25
VENDOR_WORKLOADS = ("fft", "gemm")
LABELS = {
    "numpy": "NumPy/SciPy",
    "numexpr": "numexpr",
    "cupy": "CuPy",
    "torch": "PyTorch",
    "torch.compile": "torch.compile",
    "jax": "jax.jit",
}

# By workload, then by column. A row that was not measured is absent.
Rows = dict[str, dict[str, Any]]


@dataclass
class Results:
    """Everything that a run measured. It is saved as JSON."""

    device: str
    ours: dict[str, Rows] = field(default_factory=dict)  # by backend, the main one first
    peers: dict[str, Rows] = field(default_factory=dict)
    scaling: dict[str, Rows] = field(default_factory=dict)  # by number of CPUs
    notes: dict[str, str] = field(default_factory=dict)  # devices, copy rates and versions

    @property
    def main(self) -> Rows:
        return next(iter(self.ours.values()), {})

    @property
    def names(self) -> list[str]:
        return [name for name in TARGETS if any(name in rows for rows in self.columns.values())]

    @property
    def columns(self) -> dict[str, Rows]:
        """Ours and then the peers that ran a workload, by label."""
        ours = {f"gpuarray {backend}": rows for backend, rows in self.ours.items()}
        return ours | {LABELS[peer]: rows for peer, rows in self.peers.items() if rows.keys() & TARGETS}


def value(rows: Rows, name: str, column: str = "us") -> Any:
    return rows.get(name, {}).get(column)


def cell(number: float | None, form: str = ",.1f") -> str:
    return "" if number is None else format(number, form)


def time_cell(rows: Rows, name: str) -> str:
    return cell(value(rows, name)) + (" WRONG" if value(rows, name, "check") == "WRONG" else "")


def ratio(ours: Rows, others: list[Rows], name: str) -> float | None:
    """Our time over the best of theirs. A wrong result has none."""
    best = min((time for rows in others if (time := value(rows, name))), default=None)
    return float(value(ours, name) / best) if best and value(ours, name, "check") == "ok" else None


def verdict(figure: float | None, target: float | None) -> list[str]:
    met = "" if figure is None or target is None else "yes" if figure <= target else "no"
    return [cell(figure, ".3f"), cell(target, "g"), met]


def print_table(title: str, heads: list[str], rows: list[list[str]]) -> None:
    if not rows:
        return
    widths = [max(3, *map(len, column)) for column in zip(heads, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    print(f"\n{title}\n")
    for name, *cells in (heads, rule, *rows):
        print("| " + " | ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) + " |")


def print_mean(against: str, ratios: list[float | None], target: float | None) -> None:
    if known := [figure for figure in ratios if figure]:
        mean = statistics.geometric_mean(known)
        aim = f" (target {target})" if target else ""
        print(f"\nGeometric mean of {len(known)} of {len(ratios)} rows against {against}: {mean:.3f}{aim}")


def print_workloads(results: Results) -> None:
    ours, cpu = results.main, results.device == "cpu"
    rivals = [rows for peer, rows in results.peers.items() if not (cpu and peer == "jax")]
    jax = [results.peers["jax"]] if cpu and "jax" in results.peers else []
    table = [
        [
            name,
            *(time_cell(rows, name) for rows in results.columns.values()),
            *verdict(ratio(ours, rivals, name), TARGETS[name][cpu]),
            *([cell(ratio(ours, jax, name), ".3f")] if jax else []),
            cell(value(ours, name, "share"), ".0%"),
        ]
        for name in results.names
    ]
    heads = ["name", *results.columns, "ratio", "target", "met", *(["to jax.jit"] if jax else []), "of copy"]
    against = "the best of the NumPy family" if cpu else "the best peer"
    print_table(f"Microseconds a step, and the ratio to {against}", heads, table)

    large = [name for name in results.names if name != "small"]
    if cpu:
        print_mean("jax.jit", [ratio(ours, jax, name) for name in results.names], 1.0)
        print_mean("jax.jit, leaving out small", [ratio(ours, jax, name) for name in large], None)
    else:
        print_mean("the best peer, leaving out small", [ratio(ours, rivals, name) for name in large], 0.95)


def print_opencl(results: Results) -> None:
    if not {"cuda", "opencl"} <= results.ours.keys():
        return
    cuda, opencl = results.ours["cuda"], results.ours["opencl"]
    table = [
        [
            name,
            *verdict(ratio(opencl, [cuda], name), None if name in VENDOR_WORKLOADS else OPENCL_TARGET),
            cell(value(opencl, name, "share"), ".0%"),
        ]
        for name in results.names
    ]
    print_table("OpenCL's time over CUDA's", ["name", "ratio", "target", "met", "of copy"], table)


def print_costs(results: Results) -> None:
    columns = {"kernels": ".1f", "peak": ".2f", "first": ",.1f", "from_disk": ",.1f"}
    for backend, rows in results.ours.items():
        table = [
            [name, *(cell(value(rows, name, column), form) for column, form in columns.items())]
            for name in ("start_up", *TARGETS)
            if name in rows
        ]
        title = (
            f"{backend}: kernels a step, the pool's peak over inputs and results (target 1.05 when fused),\n"
            "and milliseconds until the first step has finished (targets 150 and 5)"
        )
        print_table(title, ["name", "kernels", "peak", "empty cache", "from disk"], table)


def print_programs(results: Results) -> None:
    columns = {f"gpuarray {backend}": rows for backend, rows in results.ours.items()}
    columns |= {LABELS[peer]: rows for peer, rows in results.peers.items() if rows.keys() & PROGRAM_TARGETS}
    gpu = results.device == "gpu"
    rival = "cupy" if gpu else "numpy"

    def outcome(rows: Rows, name: str) -> str:
        if name not in rows:
            return ""
        return f"{time_cell(rows, name)} ({rows[name]['steps']:.0f}: {rows[name]['result']:.3g})"

    table = [
        [
            name,
            *(outcome(rows, name) for rows in columns.values()),
            *verdict(ratio(results.main, [results.peers.get(rival, {})], name), target if gpu else None),
        ]
        for name, target in PROGRAM_TARGETS.items()
        if any(name in rows for rows in columns.values())
    ]
    title = f"Whole programs: microseconds a step (steps: result), and the ratio to {LABELS[rival]}"
    print_table(title, ["name", *columns, "ratio", "target", "met"], table)


def print_scaling(results: Results) -> None:
    single = results.scaling.get("1", {})
    table = [
        [
            name,
            time_cell(single, name),
            *(
                cell(ratio(single, [rows], name), ".1f")
                for cpus, rows in results.scaling.items()
                if cpus != "1"
            ),
        ]
        for name in TARGETS
        if name in single
    ]
    print_table("Microseconds a step on one CPU, and the speed-up on more", ["name", *results.scaling], table)


def print_report(results: Results) -> None:
    print()
    for subject, note in results.notes.items():
        print(f"- {subject}: {note}")
    for section in (print_workloads, print_opencl, print_costs, print_programs, print_scaling):
        section(results)
