"""Whatever a user calls a thing, the name stays text."""

import re

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import infogeo_sym as ig
from infogeo_sym.export import latex
from infogeo_sym.report.document import markup

AWKWARD = [
    *(
        "5%",
        "a_b_c",
        "_",
        "a_",
        "__x",
        r"\input{missing}",
        "}",
        "{",
        "$x$",
        "a&b",
        "#1",
        "~",
        "^^M",
        "^^5cinput",
    ),
    *(
        'say "no"',
        "it's",
        "a''",
        "two\n\nlines",
        "tab\t",
        "\x00",
        "\x1b[31m",
        "θ",
        "θ₁",
        "x²",
        "λ_max",
        "µ",
        "Ωx",
    ),
    *(
        "theta^1",
        "theta^i'",
        "x^1^2",
        "x_{ij}",
        "é",
        "Hölder",
        "ǭ",
        "中",
        "😀",
        "<script>alert(1)</script>",
        "[a](b)",
    ),
    *(
        "*a*",
        "`a`",
        "a|b",
        "--",
        "!`",
        "a b",
        "1",
        "1a",
        "x_hat",
        "mu_hat1",
        "θ_bar^2",
        "ratebar",
        "\\",
        "\\\\",
        "\u202e",
        "x\u0302",
        "²",
    ),
    *("hat", "_hat", "x" * 150, "½", "ℝ", "a^b_c'", "∞"),
]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lambda", r"\lambda"),
        ("σ2", r"\sigma_{2}"),
        ("θ₁", r"\theta_{1}"),
        ("Sigma_12", r"\Sigma_{12}"),
        ("mu_x", r"\mu_{x}"),
        ("lambda_max", r"\lambda_{\mathrm{max}}"),
        ("theta^1'", r"\theta^{1\prime}"),
        ("muhat", r"\hat{\mu}"),
        ("input", r"\mathrm{input}"),
    ],
)
def test_usual_names(name, expected):
    assert latex.symbol_name(name) == expected


def test_two_symbols_never_look_alike():
    symbols = [*sympy.symbols("theta1 theta_1 θ1 x"), sympy.Dummy("x"), sympy.Symbol("x", real=True)]
    assert len(set(latex.expression(sympy.Add(*symbols)).split(" + "))) == len(symbols)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text(min_size=1) | st.text("\\{}$%^_'<a1 θ`*[", min_size=1))
def test_no_name_can_leave_its_place(name):
    for tex in (latex.symbol_name(name), latex.escape(name)):
        bare = re.sub(r"\\[^A-Za-z]", "", tex)
        assert tex.isascii() and tex.isprintable()
        assert not re.search(r"[%$#&~]|\^\^|<[^}]", bare)
        assert bare.count("{") == bare.count("}")


def blocks_for(page, name):
    symbol = sympy.Symbol(name, positive=True)
    m = ig.from_metric([[symbol**2]], [symbol])
    tensor = ig.Tensor(m.christoffel().components, name, "udd")
    shown = page.text(name)
    return [
        page.section(shown),
        page.paragraph(shown, page.strong(shown), page.code(name), page.math(latex.expression(symbol**2))),
        page.items([shown]),
        page.table([shown, "b"], [[shown, page.code(name)]], shares=(1, 1)),
        page.listing(name),
        page.display(latex.rows(tensor.formula, width=page.width)),
        page.display(m.metric().latex("line_element")),
        page.display(latex.geodesic_rows(m.christoffel().formula)),
        page.display(latex.expression(sympy.Function(name.strip("\x00") or "f")(symbol).diff(symbol))),
    ]


def test_awkward_names_compile(pdflatex):
    page = markup("latex")
    blocks = [block for name in AWKWARD for block in blocks_for(page, name)]
    source = page.document(page.text(" ".join(AWKWARD[:9])), blocks, contents=True)
    assert r"\input" not in source
    pdflatex(source)
    pdflatex(source)  # the second run reads the headings back, for the contents


def test_awkward_names_stay_text_in_markdown():
    renderer = pytest.importorskip("markdown_it").MarkdownIt("commonmark").enable("table")
    page = markup("markdown")
    for name in AWKWARD:
        html = renderer.render(page.document(page.text(name), blocks_for(page, name)))
        assert "<script" not in html and "<a " not in html
        tokens = renderer.parse(page.text(name))[1].children
        assert {token.type for token in tokens} == {"text"}
        if name.isprintable():
            assert "".join(token.content for token in tokens) == name


def test_text_shows_no_control_character():
    symbol = sympy.Symbol("a\n\x1b[31m", positive=True)
    assert repr(ig.from_metric([[symbol]], [symbol]).metric()).isprintable()
