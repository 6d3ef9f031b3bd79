"""Reads table.txt, which says how it is written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADERS = HERE.parents[1] / "include" / "af"
COMPUTING_HEADERS = "algorithm arith blas data image index lapack ml random signal sparse statistics vision"
# Functions of those that compute nothing, and endings that give another form of the same work.
NOT_COMPUTING = re.compile(r"(?:^|_)(?:get|set|create|release|retain|is)_(?!sparse|un|inter)|_mtx$|_engine")
OTHER_FORMS = re.compile(r"(?:_inplace|_v2|_array|_from_ptr|_uniform|_scalar(?:_[lr])?|_u?long|_nan)+$")


@dataclass(frozen=True)
class Row:
    area: str
    ours: str
    peers: tuple[str, ...]
    cases: tuple[str, ...]
    compared: bool
    vendor: bool
    divisor: int  # of the large size


def lines() -> Iterator[str]:
    stripped = (line.strip() for line in (HERE / "table.txt").read_text().splitlines())
    return (line for line in stripped if line and not line.startswith("#"))


def parse_row(area: str, line: str) -> Row:
    ours, peers, cases, notes = (column.strip() for column in (line + " |" * 3).split(" |")[:4])
    divisor = re.search(r"n/(\d+)", notes)
    return Row(
        area,
        ours,
        tuple(peer.strip() for peer in peers.split(";") if peer),
        tuple(cases.split() or ["f32"]),
        compared="differs" not in notes,
        vendor="vendor" in notes,
        divisor=int(divisor[1]) if divisor else 1,
    )


def read_table() -> tuple[dict[str, str], list[Row]]:
    """The inputs' expressions by name, and the rows."""
    inputs: dict[str, str] = {}
    rows: list[Row] = []
    area = ""
    for line in lines():
        if line.startswith("["):
            area = line.strip("[]")
        elif area == "inputs":
            name, expression = line.split(" = ", 1)
            inputs[name] = expression
        elif names := re.search(r"(?<!\))\{(.*?)\}", line):
            for ours, _, peer in (name.partition(":") for name in names[1].split()):
                rows.append(parse_row(area, line.replace(names[0], ours).replace("$", peer or ours)))
        else:
            rows.append(parse_row(area, line))
    return inputs, rows


def functions_left_out(rows: list[Row]) -> list[str]:
    """The computing functions that no row calls, in any form."""
    headers = "".join((HEADERS / f"{name}.h").read_text() for name in COMPUTING_HEADERS.split())
    called = {OTHER_FORMS.sub("", name) for row in rows for name in re.findall(r"\bafx?_(\w+)", row.ours)}
    names = re.findall(r"AFAPI af_err afx?_(\w+)\(", headers)
    names += re.findall(r"AFAPI \w+ afx_(\w+?)(?:_operands)?\(", (HEADERS / "numpy.h").read_text())
    return [n for n in names if not NOT_COMPUTING.search(n) and OTHER_FORMS.sub("", n) not in called]
