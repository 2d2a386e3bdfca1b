"""A comparison on many data sets in words and figures: for a terminal, a notebook and LaTeX."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from convexcover.analysis import display
from convexcover.analysis.many.standings import Standings
from convexcover.analysis.statistics import ALPHA
from convexcover.wording import aligned, clipped, counted, printable, shortened

Cells = list[list[str]]

#: Follows the highest score of a data set.
STAR = "*"
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    # At the start of a row, these two would be read as options of the line break before them.
    | {"[": "{[}", "*": "{*}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


class Outline(NamedTuple):
    """All that is said, as plain text. Each table begins with its headings."""

    design: str
    scores: Cells
    standings: Cells
    findings: list[str]
    failures: list[str]
    notes: list[str]


def outline(result: Standings) -> Outline:
    """Choose what to say."""
    count, metric = counted(len(result.studies), "data set"), display.spoken(result.metric)
    return Outline(
        design=f"Held-out {metric} on {count}, each in folds that are the same for every entry.",
        scores=_scores(result),
        standings=_standings(result),
        findings=_findings(result),
        failures=list(_failures(result)),
        notes=[
            "rank: the mean over the data sets, where 1 is the best and a failure comes last.",
            "numbers: the geometric mean of the numbers that a model stores.",
            f"worse: beaten by more than chance (Wilcoxon's test and Holm's method, {ALPHA:.0%}).",
            "unclear: these data sets cannot tell it from the best.",
        ],
    )


def as_text(result: Standings) -> str:
    said = outline(result)
    tables = [*_narrowed(said.scores), *_narrowed(said.standings)]
    notes = [f"{STAR}: the highest score on that data set.", *said.notes]
    texts = [display.wrapped(each) for each in (said.failures, said.findings, notes) if each]
    return "\n\n".join([display.wrapped([said.design]), *tables, *texts])


def as_html(result: Standings) -> str:
    return display.TEMPLATES.get_template("many_summary.html").render(said=outline(result))


def as_latex(result: Standings) -> str:
    def figure(text: str) -> str:
        plain = text.rstrip(f" {STAR}").replace("%", r"\%").replace("-", "$-$")
        return f"\\textbf{{{plain}}}" if text.endswith(STAR) else plain

    def line(name: str, cells: list[str]) -> str:
        return " & ".join([name.translate(_LATEX), *cells]) + r" \\"

    (corner, *labels), *rows = _scores(result)
    lines = [
        f"\\begin{{tabular}}{{l{'r' * len(labels)}}}",
        r"\toprule",
        line(corner, [label.translate(_LATEX) for label in labels]),
        r"\midrule",
        *(line(name, list(map(figure, cells))) for name, *cells in rows),
        r"\midrule",
        line("mean rank", list(map(_rank, result.ranks))),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _scores(result: Standings) -> Cells:
    scores, errors, places = result.scores, result.errors, result.ranking.places
    is_top = places.eq(places.min(axis="columns"), axis="index").reindex_like(scores).eq(True)

    def cell(name: str, label: str) -> str:
        text = display.score(scores.loc[name, label], result.metric)
        return ("failed" if (name, label) in errors else text) + " *"[int(is_top.loc[name, label])]

    rows = [[printable(name), *(cell(name, label) for label in scores)] for name in scores.index]
    return [["data set", *map(printable, scores.columns)], *rows]


def _standings(result: Standings) -> Cells:
    rows = [["entry", "rank", display.heading(result.metric), "numbers", "p", "vs best"]]
    for label, lead in (result.ranking.ranks - result.ranking.ranks.min()).items():
        row, is_best = result.summary.loc[label], label == result.best
        verdict = "worse" if row["significantly_worse"] else "unclear" if lead else "tied"
        figures = [
            _rank(row["rank"]),
            display.score(row[result.metric], result.metric),
            display.size(row["stored_numbers"]),
            "" if is_best else display.chance(row["p_value"]),
        ]
        rows.append([printable(label), *figures, "best" if is_best else verdict])
    return rows


def _rank(value: float) -> str:
    return display.UNKNOWN if np.isnan(value) else f"{value:.2f}"


def _findings(result: Standings) -> list[str]:
    ranking, p_value = result.ranking, result.friedman.p_value
    if len(ranking.ranks) < 2:
        return []
    findings = [f"Best mean rank: {printable(str(result.best))} ({ranking.ranks.min():.2f})."]
    if not np.isnan(p_value):
        verdict = "The entries differ" if p_value < ALPHA else "The ranks may be due to chance"
        chance = f"= {display.chance(p_value)}".replace("= <", "< ")
        findings.append(f"{verdict} (Friedman's test, p {chance}).")
    if len(ranking.scores) < ranking.n_needed:
        findings.append(
            f"With {len(ranking.ranks)} entries, it takes {ranking.n_needed} data sets or more to "
            "show a difference."
        )
    return findings


def _failures(result: Standings) -> Iterator[str]:
    for label, errors in result.table("error").items():
        if len(errors := errors.dropna()):
            where = shortened([clipped(name) for name in errors.index], 5)
            first = clipped(errors.iloc[0], display.LONGEST_ERROR)
            yield f"{printable(label)} failed on {where}. {first}"


def _fitted(text: str) -> str:
    """Cut a name to under half the width, in which some characters take two cells."""
    return clipped(text, 32 if cell_len(text) == len(text) else 18)


def _narrowed(table: Cells) -> Iterator[str]:
    """Lay a table out in as many blocks of columns as the terminal's width needs."""
    names, *columns = zip(*(map(_fitted, row) for row in table), strict=True)
    block = [names]
    for column in columns:
        width = sum(2 + max(map(cell_len, each)) for each in (*block, column)) - 2
        if width > display.WIDTH and len(block) > 1:
            yield "\n".join(aligned(zip(*block, strict=True)))
            block = [names]
        block.append(column)
    yield "\n".join(aligned(zip(*block, strict=True)))
