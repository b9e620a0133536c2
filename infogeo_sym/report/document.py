r"""The pieces of a document, in LaTeX or in Markdown, and a way to write one to a file.

`text` and `code` take anyone's text, and `math` and `display` take LaTeX. Every other method takes markup
that these have made.

>>> page = markup("markdown")
>>> print(page.paragraph(page.text("5% of x_1 is"), page.math(r"\mu")))
5% of x\_1 is $\mu$
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from infogeo_sym.errors import InputError
from infogeo_sym.export import latex
from infogeo_sym.export.latex import Row
from infogeo_sym.export.measure import width
from infogeo_sym.export.text import printable

FORMATS = ("latex", "markdown")

PREAMBLE = r"""\documentclass[10pt,a4paper]{article}
\usepackage[margin=22mm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,graphicx,longtable,parskip}
\usepackage[hidelinks,bookmarks=false]{hyperref}
\allowdisplaybreaks
\raggedbottom
\setlength{\jot}{5pt}
\sloppy
\setlength{\emergencystretch}{20em}
\setcounter{tocdepth}{1}
\makeatletter\renewcommand*{\l@section}{\@dottedtocline{1}{0pt}{2.5em}}\makeatother
\setcounter{secnumdepth}{1}
\renewcommand{\labelitemi}{$\bullet$}
% A last resort for a line that cannot be broken: shrink it to the width given.
\newsavebox{\fitbox}
\newcommand{\fit}[2]{\sbox{\fitbox}{$\displaystyle{}#2$}%
  \ifdim\wd\fitbox>#1\resizebox{#1}{!}{\usebox{\fitbox}}\else\usebox{\fitbox}\fi}"""


class Markup:
    """What the two formats share. Set formulas for `width` points: `latex.rows(..., width=...)`."""

    width = 460.0

    def text(self, text: str) -> str:
        """Text that stays text, on one line."""
        raise NotImplementedError

    def code(self, text: str) -> str:
        """Text in a typewriter face, within a line."""
        raise NotImplementedError

    def strong(self, content: str) -> str:
        raise NotImplementedError

    def math(self, tex: str) -> str:
        """A formula within a line."""
        return f"${tex.strip()}$"

    def paragraph(self, *pieces: str) -> str:
        return " ".join(pieces)

    def section(self, title: str, level: int = 1, *, new_page: bool = False) -> str:
        """A heading of level 1, 2 or 3. Those of level 1 make the table of contents."""
        raise NotImplementedError

    def display(self, formula: str | Sequence[Row]) -> str:
        """A formula on lines of its own, from LaTeX or from the rows that `latex.rows` gives."""
        raise NotImplementedError

    def listing(self, text: str) -> str:
        """Lines of code."""
        raise NotImplementedError

    def items(self, items: Iterable[str]) -> str:
        raise NotImplementedError

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[str]], *, shares: Sequence[float] = ()
    ) -> str:
        """A table that may run over pages. With `shares` of the width for its columns, cells wrap."""
        raise NotImplementedError

    def document(self, title: str, blocks: Iterable[str], *, contents: bool = False) -> str:
        """A whole file."""
        raise NotImplementedError


class Latex(Markup):
    """For pdflatex, with the packages of texlive-latex-base and texlive-latex-recommended."""

    def text(self, text: str) -> str:
        # A word too long for a line, such as a formula in a message, may break anywhere.
        words = (word if len(word) > 30 else [word] for word in text.split())
        body = " ".join(r"\allowbreak{}".join(map(latex.escape, word)) for word in words)
        return " " * text[:1].isspace() + body + " " * (text[-1:].isspace() and bool(body))

    def code(self, text: str) -> str:
        def character(c: str) -> str:
            if c in "\\{}_^~<>|$\"'`-":  # the typewriter font has these itself, and so no ligature forms
                return rf"\symbol{{{13 if c == chr(39) else ord(c)}}}"
            return "\\ " if c.isspace() else latex.escape(c)

        pieces = re.findall(r"\w{1,30}|\W", text)
        return r"\texttt{" + r"\allowbreak{}".join("".join(map(character, piece)) for piece in pieces) + "}"

    def strong(self, content: str) -> str:
        return rf"\textbf{{{content}}}"

    def math(self, tex: str) -> str:
        return super().math(tex if width(tex) < self.width / 2 else rf"\fit{{\linewidth}}{{{tex}}}")

    def section(self, title: str, level: int = 1, *, new_page: bool = False) -> str:
        return "\\clearpage\n" * new_page + rf"\{'sub' * (level - 1)}section{{{title}}}"

    def display(self, formula: str | Sequence[Row]) -> str:
        if isinstance(formula, str):
            return rf"\[\fit{{\linewidth}}{{{formula}}}\]"
        left = min(max(width(row.left) for row in formula), self.width / 2)

        def fitted(tex: str, room: float) -> str:
            return tex if width(tex) <= room else rf"\fit{{{room:.0f}pt}}{{{tex}}}"

        rows = [Row(fitted(row.left, left), fitted(row.right, self.width - left)) for row in formula]
        clause = next((k for k, row in enumerate(rows) if row.left.startswith(r"\text{")), len(rows))
        packed = self._in_columns(rows[:clause]) if clause else []
        groups = [packed, rows[clause:]] if len(packed) < clause else [rows]
        return "\\vspace{-2\\baselineskip}\n".join(
            latex.aligned(group, "align*") for group in groups if group
        )

    def _in_columns(self, rows: list[Row]) -> list[Row]:
        """Short equations two or three abreast."""
        if all(row.left and row.right.startswith("=") for row in rows):
            size = max(width(row.left) for row in rows) + max(width(row.right) for row in rows) + 20
            count = max(1, min(3, int(self.width // size)))
            groups = (rows[k : k + count] for k in range(0, len(rows), count))
            return [
                Row(first.left, " & ".join([first.right, *(" &".join(row) for row in rest)]))
                for first, *rest in groups
            ]
        return rows

    def listing(self, text: str) -> str:
        lines = " \\\\\n".join(r"\mbox{}" + self.code(line) for line in text.splitlines())
        return f"\\begin{{quote}}\\small\\raggedright\n{lines}\n\\end{{quote}}"

    def items(self, items: Iterable[str]) -> str:
        body = "".join(f"\\item{{}} {item}\n" for item in items)
        return f"\\begin{{itemize}}\n{body}\\end{{itemize}}" if body else ""

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[str]], *, shares: Sequence[float] = ()
    ) -> str:
        column = r">{\raggedright\arraybackslash}p{\dimexpr %.3f\linewidth-2.1\tabcolsep}"
        columns = "".join(column % (share / sum(shares)) for share in shares)
        head, *body = (" & ".join(row) + r" \\" for row in (header, *rows))
        opening = rf"\begin{{longtable}}{{{columns or 'l' * len(header)}}}"
        return "\n".join(
            [opening, r"\toprule", head, r"\midrule\endhead", *body, r"\bottomrule", r"\end{longtable}"]
        )

    def document(self, title: str, blocks: Iterable[str], *, contents: bool = False) -> str:
        opening = f"\\title{{{title}}}\\author{{}}\\date{{}}\n\\begin{{document}}\n\\maketitle"
        opening += "\n\\tableofcontents" if contents else "\n\\setcounter{secnumdepth}{0}\\vspace{-4em}"
        body = "\n\n".join(filter(None, blocks))
        body = body.replace("\n\n\\begin{align*}", "\n\\begin{align*}")  # a blank line would leave a gap
        return f"{PREAMBLE}\n{opening}\n\n{body}\n\n\\end{{document}}\n"


class Markdown(Markup):
    """CommonMark with tables and $-delimited mathematics, as GitHub and Jupyter show it."""

    def text(self, text: str) -> str:
        text = printable(re.sub(r"\s+", " ", text))
        text = re.sub(r"[\\`*_\[\]#|~$]|^ ?[-+=]|:(?=//)", lambda m: m[0][:-1] + "\\" + m[0][-1], text)
        text = re.sub(r"^( ?\d+)([.)])(?= |$)", r"\1\\\2", text)
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    def code(self, text: str) -> str:
        mark, gap = self._ticks(text, 1), " " * ("`" in text)
        return f"{mark}{gap}{printable(text) or ' '}{gap}{mark}"

    @staticmethod
    def _ticks(text: str, least: int) -> str:
        return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])

    def strong(self, content: str) -> str:
        return f"**{content}**"

    def section(self, title: str, level: int = 1, *, new_page: bool = False) -> str:
        return f"{'#' * (level + 1)} {title}"

    def display(self, formula: str | Sequence[Row]) -> str:
        return f"$$\n{formula if isinstance(formula, str) else latex.aligned(formula)}\n$$"

    def listing(self, text: str) -> str:
        mark = self._ticks(text, 3)
        return "\n".join([mark, *map(printable, text.splitlines()), mark])

    def items(self, items: Iterable[str]) -> str:
        return "\n".join(f"- {item}" for item in items)

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[str]], *, shares: Sequence[float] = ()
    ) -> str:
        lines = (header, ["---"] * len(header), *rows)
        return "\n".join(
            "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", c) for c in line) + " |" for line in lines
        )

    def document(self, title: str, blocks: Iterable[str], *, contents: bool = False) -> str:
        blocks = list(filter(None, blocks))
        if not any(block.startswith("## ") for block in blocks):  # skip no level below the title
            blocks = [block[1:] if block.startswith("###") else block for block in blocks]
        titles = [block.partition("\n")[0][3:] for block in blocks if block.startswith("## ")] * contents
        links = (f"[{t}](#{re.sub(r'[^-_ a-z0-9]', '', t.lower()).replace(' ', '-')})" for t in titles)
        return "\n\n".join(filter(None, [f"# {title}", self.items(links), *blocks])) + "\n"


def markup(format: str) -> Markup:
    """The pieces for "latex" or "markdown"."""
    if format not in FORMATS:
        raise InputError(f'the format must be "latex" or "markdown", not {format!r}')
    return Latex() if format == "latex" else Markdown()


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse, before any long work, a path that `write_file` would refuse after it."""
    target = Path(os.path.realpath(path))
    if os.path.isdir(target):
        raise InputError(f"cannot write {path}: it is a folder; give a file's name")
    if not os.path.exists(path) and not os.path.isdir(target.parent):
        raise InputError(f"cannot write {path}: there is no folder {target.parent}")
    if not os.access(path if os.path.exists(path) else target.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")


def write_file(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 so that the file holds either all of `text` or what it held before."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe must not be replaced
            Path(path).write_text(text, encoding="utf-8")
            return
        try:
            with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                file.write(text)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
