#!/usr/bin/env python3
"""Write the tables and the chart of docs/performance.md from the JSON in bench/results."""

import re
import statistics
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from results import AGREES, Result, Run

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "docs" / "performance.md"
NAMES = {"duckdb": "DuckDB", "flink": "Flink", "freshet": "Freshet"}
COLOURS = {"freshet": "#0969da", "duckdb": "#bf8700"}


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def millions(rate: float | None) -> str:
    return "-" if rate is None else f"{rate / 1e6:.{2 if rate < 1e7 else 1}f}"


def ratio(a: float | None, b: float | None) -> float | None:
    return a / b if a and b else None


def times(factor: float | None) -> str:
    return "-" if factor is None else f"{factor:.1f}x"


def geometric_mean(factors: list[float | None]) -> float | None:
    """There is none unless every workload has a figure."""
    known = [f for f in factors if f]
    return statistics.geometric_mean(known) if known and len(known) == len(factors) else None


@dataclass(frozen=True)
class Best:
    """An engine's best checked configuration for a workload, chosen separately for each measure."""

    per_cpu_s: float | None
    per_s: float | None
    mib: str

    @staticmethod
    def among(results: list[Result]) -> "Best":
        good = [r for r in results if r.check == AGREES]
        return Best(
            max((r.per_cpu_s for r in good if r.per_cpu_s), default=None),
            max((r.per_s for r in good if r.per_s), default=None),
            f"{min(r.cost.rss_mib for r in good):.0f}" if good else "failed",
        )


def pairs(run: Run, peer: str) -> list[tuple[str, Best, Best]]:
    return [(r.workload, Best.among([r]), Best.among(run.of(peer, r.workload))) for r in run.of("freshet")]


def costs(run: Run) -> str:
    header = ["Job", "Wall s", "CPU s", "MiB", "Start-up wall s", "Start-up CPU s", "Check"]
    return table(header, (
        [f"{r.workload}, {r.engine} {r.config}".strip(), f"{r.cost.wall_s:.2f}", f"{r.cost.cpu_s:.2f}",
         f"{r.cost.rss_mib:.0f}", f"{r.startup.wall_s:.2f}", f"{r.startup.cpu_s:.2f}", r.check]
        for r in run.results
    ))


def comparison(run: Run, peer: str) -> str:
    rows, by_cpu, by_wall = [], [], []
    for workload, ours, theirs in pairs(run, peer):
        by_cpu.append(ratio(ours.per_cpu_s, theirs.per_cpu_s))
        by_wall.append(ratio(ours.per_s, theirs.per_s))
        rows.append([workload, millions(ours.per_cpu_s), millions(theirs.per_cpu_s), f"**{times(by_cpu[-1])}**",
                     millions(ours.per_s), millions(theirs.per_s), f"**{times(by_wall[-1])}**", ours.mib, theirs.mib])
    cpu, wall = (f"**{times(geometric_mean(factors))}**" for factors in (by_cpu, by_wall))
    rows.append(["geometric mean", "", "", cpu, "", "", wall, "", ""])
    name = NAMES[peer]
    return table(["Workload", "M rows/CPU s", name, "Ratio", "M rows/s", name, "Ratio", "Peak MiB", name], rows)


def scaling(run: Run) -> str:
    def change(a: float | None, b: float | None) -> str:
        factor = ratio(a, b)
        return "-" if factor is None else f"{factor - 1:+.0%}"

    def row(whole: Result) -> list[str]:
        tenth = replace(whole, rows=whole.rows // 10, cost=whole.tenth)
        return [whole.workload, millions(whole.per_cpu_s), change(whole.per_cpu_s, tenth.per_cpu_s),
                millions(whole.per_s), change(whole.per_s, tenth.per_s),
                f"{whole.cost.rss_mib:.0f}", change(whole.cost.rss_mib, tenth.cost.rss_mib)]

    against = f"Against {run.rows / 1e7:g} million"
    header = ["Workload", "M rows/CPU s", against, "M rows/s", against, "Peak MiB", against]
    return table(header, (row(result) for result in run.of("freshet") if result.check == AGREES))


def conditions(run: Run) -> str:
    taken = "mean" if any(r.tenth.wall_s for r in run.results) else "best"
    runs = "one run" if run.repeat == 1 else f"the {taken} of {run.repeat} runs"
    load = max(r.load for r in run.results)
    return f"{run.rows:,} rows a file, {runs}, on {run.machine}, at a load average of up to {load:.1f}."


def chart(run: Run) -> str:
    """Draw a pair of bars for each workload, from zero and on one scale."""
    left, top, span, bar, step = 80, 56, 480, 14, 40
    found = pairs(run, "duckdb")
    scale = span / max(best.per_cpu_s or 1 for _, *both in found for best in both)
    width, height = left + span + 140, top + step * len(found)
    title = "Million input rows per CPU second"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        ' role="img" font-family="sans-serif" font-size="12" fill="#1f2328">',
        f'<title>{title}</title><rect width="{width}" height="{height}" fill="#fff"/>',
        f'<text x="{left}" y="22" font-size="15" font-weight="bold">{title}</text>',
    ]
    for i, (engine, colour) in enumerate(COLOURS.items()):
        x = left + 90 * i
        parts.append(f'<rect x="{x}" y="33" width="10" height="10" fill="{colour}"/>')
        parts.append(f'<text x="{x + 15}" y="42">{NAMES[engine]}</text>')
    for i, (workload, ours, theirs) in enumerate(found):
        y = top + step * i
        parts.append(f'<text x="{left - 10}" y="{y + bar + 4}" text-anchor="end">{workload}</text>')
        lead = f" ({times(ratio(ours.per_cpu_s, theirs.per_cpu_s))} DuckDB)"
        for at, engine, best, remark in (y, "freshet", ours, lead), (y + bar + 1, "duckdb", theirs, ""):
            length = round((best.per_cpu_s or 0) * scale)
            parts.append(f'<rect x="{left}" y="{at}" width="{length}" height="{bar}" fill="{COLOURS[engine]}"/>')
            parts.append(f'<text x="{left + length + 6}" y="{at + bar - 3}">{millions(best.per_cpu_s)}{remark}</text>')
    return "\n".join([*parts, "</svg>", ""])


def main() -> None:
    runs = {path.stem: Run.load(path) for path in (HERE / "results").glob("*.json")}
    page = PAGE.read_text()
    for name, run in runs.items():
        peer = "flink" if name == "flink" else "duckdb"
        figures = scaling(run) if name == "large" else comparison(run, peer)
        section = f"<!-- {name} -->\n{figures}\n\n{conditions(run)}\n<!-- end -->"
        page = re.sub(f"<!-- {name} -->.*?<!-- end -->", section, page, flags=re.DOTALL)
    PAGE.write_text(page)
    PAGE.with_suffix(".svg").write_text(chart(runs["duckdb"]))


if __name__ == "__main__":
    main()
