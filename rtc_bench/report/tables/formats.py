"""Tables as Markdown, LaTeX and CSV, in which users' names stay plain text."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

import pandas as pd

from rtc_bench.report.tables.columns import TextTable

Rows = Sequence[Sequence[str]]

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    # Bare, these would be read as arguments of the row's \\ before them.
    "[": "{[}",
    "*": "{*}",
    **{character: f"\\{character}" for character in "&%$#_{}"},
}
# What pdfLaTeX sets without any package: ASCII, and most of the accented letters of Latin-1.
_PDFLATEX_KNOWS = re.compile(r"[ -~À-ÏÑ-Ýß-ïñ-ýÿ]")
_ROWS_ON_A_PAGE = 45


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(text.split()))


def escape_latex(text: str) -> str:
    return "".join(_LATEX.get(letter) or _any_engine(letter) for letter in " ".join(text.split()))


def _any_engine(letter: str) -> str:
    """XeLaTeX and LuaLaTeX set any letter. Where pdfLaTeX would stop, it prints the code point."""
    if _PDFLATEX_KNOWS.match(letter):
        return letter
    code = f"(U+{ord(letter):04X})"
    return rf"\ifdefined\Umathchar {letter}\else {code}\fi{{}}" if letter.isprintable() else code


def markdown(caption: str, rows: Rows, n_text: int) -> str:
    """The cells are already escaped, and the first row is the header."""
    rule = ["---"] * n_text + ["---:"] * (len(rows[0]) - n_text)
    lines = [f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:])]
    return "\n".join([escape_markdown(caption), "", *lines, ""])


def latex(caption: str, rows: Rows, n_text: int) -> str:
    """As `markdown`. Rules part the groups of the first column, and long tables are split."""
    lines, sides = (
        [r"% Needs \usepackage{booktabs,graphicx}"],
        ("l" * n_text).ljust(len(rows[0]), "r"),
    )
    for start in range(1, len(rows), _ROWS_ON_A_PAGE):
        lines += [
            r"\begin{table}\centering",
            rf"\caption{{{escape_latex(caption)}}}",
            rf"\resizebox{{\linewidth}}{{!}}{{\begin{{tabular}}{{{sides}}}\toprule",
            rf"{' & '.join(rows[0])} \\",
        ]
        for above, row in pairwise([rows[0], *rows[start : start + _ROWS_ON_A_PAGE]]):
            if row[0] not in ("", above[0]):
                lines.append(r"\midrule")
            lines.append(rf"{' & '.join(row)} \\")
        lines += [r"\bottomrule\end{tabular}}", r"\end{table}"]
    return "\n".join([*lines, ""])


def markdown_of(table: TextTable) -> str:
    return markdown(table.caption, _escaped(table, escape_markdown), table.n_text)


def latex_of(table: TextTable) -> str:
    return latex(table.caption, _escaped(table, escape_latex), table.n_text)


def _escaped(table: TextTable, escape: Callable[[str], str]) -> Rows:
    return [list(map(escape, row)) for row in (table.header, *table.texts)]


def csv(table: pd.DataFrame) -> str:
    """A name that a spreadsheet would run as a formula gets an apostrophe before it."""
    return table.replace(r"^([=+\-@\t\r])", r"'\1", regex=True).to_csv(
        index=False, lineterminator="\n"
    )
