"""Fact sheets and atlases: complete, honest about gaps, and fit to compile."""

import multiprocessing
import re

import pytest

import infogeo_sym as ig
from infogeo_sym.cli import main
from infogeo_sym.export import latex
from infogeo_sym.export.measure import width
from infogeo_sym.report import sheet
from infogeo_sym.report.atlas import report
from infogeo_sym.report.document import markup
from infogeo_sym.report.quantities import QUANTITIES


def test_a_sheet_has_every_section(gamma_file, tmp_path):
    assert main(["report", gamma_file, "--output", str(tmp_path / "gamma.md")]) == 0
    page = (tmp_path / "gamma.md").read_text()
    assert page.startswith("# Gamma\n")
    assert all(f"# {QUANTITIES[name].title}\n" in page for name in sheet.ENTRIES if name != "efron_curvature")
    assert r"(1 - \alpha^{2})(a\,\psi''(a) + \psi'(a))" in page


def test_an_atlas_compiles_and_does_not_depend_on_the_processes(pdflatex, gamma_file):
    sources = [gamma_file, "dirichlet(3)", "poisson", "weibull"]
    atlas = report(sources, jobs=2)
    assert atlas == report(sources, jobs=1)
    assert r"\fit{" not in atlas.partition(r"\begin{document}")[2]  # no line needed shrinking
    pdflatex(atlas)


def test_a_refusal_is_reported_in_its_place(pdflatex, tmp_path):
    path = tmp_path / "flat.toml"
    path.write_text(
        'name = "100% \\\\input{x}_"\nmetric = [[1, 1], [1, 1]]\nparameters = {alpha = "R", "v%" = "R"}'
    )
    page = report(path)
    assert re.search(r"Inverse metric}\s+Refused: the metric is singular", page)
    assert re.search(r"Not attempted}[^\\]*Scalar curvature", page)
    assert r"written $\tilde{\alpha}$" in page
    pdflatex(page)


def test_a_result_too_large_is_said_to_be_so(gamma_file):
    part = sheet.part(ig.load(gamma_file), "christoffel", markup("markdown"), 3)
    assert part.outcome == "too large" and "6 lines" in part.blocks[1]


@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="the worker must inherit the patch")
def test_a_quantity_that_does_not_end_is_cut_off_and_the_rest_goes_on(gamma_file, monkeypatch):
    def endless(*_, **__):
        while True:
            pass

    monkeypatch.setattr(ig.Manifold, "ricci", endless)
    page = report(gamma_file, format="markdown", seconds=1)
    assert "Ricci tensor\n\nNot finished in 1 s" in page
    assert re.search(r"Not attempted\n\n.*Riemann tensor", page) and "Entropy\n\n$$" in page


def test_widths_are_not_underestimated(pdflatex):
    from tests.output.test_values import alpha, dirichlet, student

    tensors = [ask for m in (student(), dirichlet()) for ask in (m.christoffel(alpha), m.scalar_curvature())]
    lines = [row.right for tensor in tensors for row in latex.rows(tensor.formula)]
    probes = (rf"\sbox0{{$\displaystyle{{}}{line}$}}\typeout{{width \the\wd0}}" for line in lines)
    real = [
        float(w)
        for w in re.findall(r"^width ([\d.]+)pt", pdflatex(markup("latex").document("", probes)), re.M)
    ]
    for line, points in zip(lines, real, strict=True):
        assert points <= width(line) + 2 <= 1.4 * points + 15, line
