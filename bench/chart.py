"""Draws a run's results as SVG: a panel for each workload, with a bar for each library."""

from html import escape

from report import Rows, value

ACROSS, PANEL, LABEL, BAR, LINE, MARGIN, TOP = 3, 290, 104, 118, 14, 16, 58


def duration(us: float) -> str:
    if us >= 1e6:
        return f"{us / 1e6:.2f} s"
    return f"{us / 1e3:.3g} ms" if us >= 999.5 else f"{us:.3g} \N{MICRO SIGN}s"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(words)}</text>'


def panel(name: str, columns: dict[str, Rows], x: int, y: int) -> list[str]:
    times = {
        label: time
        for label, rows in columns.items()
        if (time := value(rows, name)) and value(rows, name, "check") != "WRONG"
    }
    parts = [text(x, y, name, ' font-size="13" font-weight="bold"')]
    for line, (label, time) in enumerate(times.items(), 1):
        base, width = y + 2 + line * LINE, max(1, BAR * time / max(times.values()))
        colour = "#0969da" if label.startswith("gpuarray") else "#afb8c1"
        weight = ' font-weight="bold"' if time == min(times.values()) else ""
        parts += [
            text(x, base, label),
            f'<rect x="{x + LABEL}" y="{base - 9}" width="{width:.1f}" height="10" fill="{colour}"/>',
            text(x + LABEL + width + 4, base, duration(time), weight),
        ]
    return parts


def draw(names: list[str], columns: dict[str, Rows], note: str) -> str:
    panel_height = (len(columns) + 2) * LINE + 4
    width = ACROSS * PANEL + MARGIN
    height = TOP + -(-len(names) // ACROSS) * panel_height
    title = "Time a step; shorter is faster, and each panel has its own scale"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img"'
        f' viewBox="0 0 {width} {height}" font-family="Arial, sans-serif" font-size="11" fill="#1f2328">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(MARGIN, 22, title, ' font-size="14"'),
        text(MARGIN, 38, note, ' fill="#59636e"'),
    ]
    for i, name in enumerate(names):
        x, y = MARGIN + i % ACROSS * PANEL, TOP + 6 + i // ACROSS * panel_height
        parts += panel(name, columns, x, y)
    return "\n".join([*parts, "</svg>\n"])
