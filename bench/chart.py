"""Draws the comparisons with other tools as an SVG bar chart."""
import html
import math

from measure import Row

WIDTH, LEFT, DECADE, ROW = 760, 20, 112, 66
DECADES = ["1 ms", "10 ms", "100 ms", "1 s", "10 s"]
SHORTEST = 0.0005


def length(seconds: float) -> float:
    return max(2.0, math.log10(seconds / SHORTEST) * DECADE)


def draw(rows: list[Row]) -> str:
    height = ROW * len(rows) + 50
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="12">',
             '<rect width="100%" height="100%" fill="white"/>']
    for power, label in enumerate(DECADES):
        x = LEFT + length(0.001 * 10**power)
        parts.append(f'<path d="M{x:.0f} 8V{height - 38}" stroke="#e4e4e4"/>')
        parts.append(f'<text x="{x:.0f}" y="{height - 24}" text-anchor="middle" fill="#555">{label}</text>')
    parts.append(f'<text x="{LEFT}" y="{height - 6}" fill="#555">Median wall time, on a logarithmic scale</text>')
    for position, row in enumerate(rows):
        top = 22 + ROW * position
        parts.append(f'<text x="{LEFT}" y="{top}" font-weight="bold">{html.escape(row.work)}</text>')
        for offset, seconds, name, colour in ((6, row.ours, "patchset", "#1f6feb"), (24, row.theirs, row.beside, "#a0a7b0")):
            text = html.escape(f"{row.amount(seconds)}, {name}".replace("`", ""))
            parts.append(f'<rect x="{LEFT}" y="{top + offset}" width="{length(seconds):.0f}" height="15" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + length(seconds) + 6:.0f}" y="{top + offset + 12}">{text}</text>')
    return "\n".join([*parts, "</svg>\n"])
