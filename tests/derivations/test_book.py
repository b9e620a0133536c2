"""The book's bookkeeping and its command. `python -m derivations` runs the derivations themselves."""

import re
import shutil
import subprocess
from collections import Counter

import pytest
import sympy

from derivations import __main__ as command
from derivations import steps
from derivations.chapter import NOT_COMPUTABLE, NUMERIC, PROVED, REFUTED, Chapter, Entry
from derivations.contents import CHAPTERS
from derivations.notation import tex
from infogeo_sym import InputError
from infogeo_sym.proof.mutation import Mutant
from infogeo_sym.proof.verdict import Verdict

ENTRIES = [entry for chapter in CHAPTERS for entry in chapter.entries]
FAULTY = "A13 A14 B7 B8 B11 B12 B20 B24 C3 C7 C18 C19 C23 D1 D6 D18 E3 E4 E8 E21"


def entry_of(status, *makers):
    return Entry("A1", "A title", status, lambda: (make() for make in makers))


def run_alone(monkeypatch, entry, *arguments):
    monkeypatch.setattr(command, "CHAPTERS", [Chapter("A chapter", "", [entry])])
    return command.main(["A1", *arguments])


def test_all_124_ids_are_there_once_and_in_order():
    sizes = {"A": 22, "B": 30, "C": 27, "D": 24, "E": 21}
    expected = [[f"{letter}{k + 1}" for k in range(size)] for letter, size in sizes.items()]
    assert [[entry.id for entry in chapter.entries] for chapter in CHAPTERS] == expected
    assert len(ENTRIES) == 124
    assert all(entry.title and entry.derive.__doc__ for entry in ENTRIES)


def test_the_faulty_variants_are_the_known_twenty():
    assert [entry.id for entry in ENTRIES if entry.status == REFUTED] == FAULTY.split()
    assert set(Counter(entry.status for entry in ENTRIES)) == {PROVED, REFUTED, NUMERIC, NOT_COMPUTABLE}


@pytest.mark.parametrize(
    "make",
    [
        lambda: steps.proved("x^2 = x"),
        lambda: steps.proved("asin(x/sqrt(1 + x^2)) = atan(x) + 1/10^40"),
        lambda: steps.beware("2x = x + x"),
        lambda: steps.unequal("2x = x + x"),
        lambda: steps.positive("3 > pi", 3 - sympy.pi),
        lambda: steps.positive("0 > 0", 0),
        lambda: steps.computed("Two lists.", [1], [2]),
        lambda: steps.decided("A verdict.", Verdict("undecided")),
        lambda: steps.decided("A verdict.", Verdict("undecided"), holds=False),
        lambda: steps.refused("No refusal.", InputError, lambda: None),
        lambda: steps.numeric("pi", sympy.pi, "3.1415"),
        lambda: steps.numeric("pi", sympy.pi / 10**700, "3.15e-700"),
        lambda: steps.numeric("pi", [sympy.pi, 1], "3.1416"),
        lambda: steps.proved("x = = 1"),
    ],
)
def test_a_step_that_goes_wrong_fails_the_run(monkeypatch, capsys, make):
    assert run_alone(monkeypatch, entry_of(NOT_COMPUTABLE, make)) == 1
    assert "0 not computable, 1 with a surprise" in capsys.readouterr().out


def test_a_status_has_to_be_earned():
    true, false = lambda: steps.proved("2x = x + x"), lambda: steps.beware("x^2 = x")
    number = lambda: steps.numeric("pi", sympy.pi, "3.1416")  # noqa: E731
    earned = [(PROVED, true), (REFUTED, true, false), (NUMERIC, number), (NOT_COMPUTABLE,)]
    unearned = [
        (PROVED,),
        (PROVED, number),
        (PROVED, true, false),
        (REFUTED, false),
        (REFUTED, true),
        (NUMERIC,),
    ]
    assert not any(entry_of(*case).run().surprises for case in earned)
    assert all(entry_of(*case).run().surprises for case in unearned)


def test_mutation_counts_its_verdicts_and_fails_on_a_false_proof(monkeypatch, capsys):
    assert run_alone(monkeypatch, entry_of(PROVED, lambda: steps.proved("2x = x + x")), "--mutate") == 0
    assert "mutants of 1 equations: 3 refuted" in capsys.readouterr().out
    unsound = steps.Step("proved", "x = x", mutants=lambda: [Mutant("sign", Verdict("proved"), False)])
    assert run_alone(monkeypatch, entry_of(PROVED, lambda: unsound), "--mutate") == 1


@pytest.mark.parametrize("arguments", [["A23"], ["A1", "--output", "no/such/folder/book.tex"]])
def test_bad_arguments_are_refused_before_any_work(capsys, arguments):
    with pytest.raises(SystemExit, match="2"):
        command.main(arguments)
    assert "proved" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("d_i g_jk", r"\partial_{i}\,g_{jk}"),
        ("R(-alpha)^l_kij", r"R^{(-\alpha)}{}^{l}{}_{kij}"),
        ("p1^11", "p_{1}^{11}"),
        ("2*3", r"2\cdot3"),
        ("KL(p||r) != Abs(x)", r"\operatorname{KL}(p\,\|\,r)\ne|x|"),
    ],
)
def test_notation(text, expected):
    assert tex(text).replace(" ", "") == expected


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_an_excerpt_compiles(tmp_path):
    assert command.main(["A7", "b7", "C18", "D13", "D12", "E15", "--output", str(tmp_path / "book.tex")]) == 0
    arguments = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "book.tex"]
    done = subprocess.run(
        arguments, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=120
    )
    assert done.returncode == 0
    assert not re.search(r"Overfull \\hbox", done.stdout)
