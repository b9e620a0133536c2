"""CSV files as people save them, and the command that reads them."""

import json

import pytest

import infogeo_sym as ig
from infogeo_sym.cli import main

COUNTS = [[4, 7, 2], [32, 5, 6]]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "table.csv").write_bytes(text.encode())
        return str(path)

    return save


@pytest.mark.parametrize(
    "text",
    [
        "4,7,2\n32,5,6",
        "\ufeff4;7;2\r\n32;5;6\r\n",
        "4\t7\t2\r32\t5\t6\r",
        " 4  7  2\n32  5  6\n",
        "4,0;7,0;2,00\n3,2E+01;5;6\n",
        "a,b,c\n4,7,2\n32,5,6\n",
        "died,4,7,2\nlived,32,5,6\n",
        '"a","b","c"\n"died",4,7,2\n"lived",32,5,6\n',
        ",0,1,2\n0,4,7,2\n1,32,5,6\n",
        ",2019,2020,2021\ndied,4,7,2\nlived,32,5,6\n",
        ",0,1,2+\ndied,4,7,2\nlived,32,5,6\n",
        "drug,a,b,c\noutcome,,,\ndied,4,7,2\nlived,32,5,6\n",
        ",outcome,a,b,c\n0,died,4,7,2\n1,lived,32,5,6\n",
        "a,b,c,outcome\n4,7,2,died\n32,5,6,lived\n",
        "sep=;\nOutcomes, by drug;;;;\nYear;2024;;;\n;;;;\n;;a;b;c\n"
        ';"died; all causes";4;7;2\n;;;;\n;lived;32;5;6\n\nSource: trial;;;;\n',
        ",a,b,c,Total\ndied,4,7,2,13\nlived,32,5,6,43\nTotal,36,12,8,56\n",
        ",All,a,b,c,Notes\nSumme,,36,12,8,\ndied,13,4,7,2,checked\nlived,43,32,5,6,\n",
        "outcome,drug,count\nd,a,4\nd,b,7\nd,c,2\nl,a,32\nl,b,5\nl,c,6\nTotal,,56\n",
        "n,y,x\n4,0,1\n7,0,2\n2,0,3\n32,1,1\n5,1,2\n6,1,3\n",
    ],
)
def test_forms_of_the_same_table(saved, text):
    assert ig.ContingencyTable.from_csv(saved(text)).counts == COUNTS


@pytest.mark.parametrize(
    ("text", "cause", "options"),
    [
        ("4,7,2,13\n32,5,6,43\n36,12,8,56\n", "--totals", {"totals": True}),
        ("year,a,b,c\n2019,4,7,2\n2020,32,5,6\n", "--labels", {"labels": True}),
        ("dose,0,10,20\ndied,4,7,2\nlived,32,5,6\n", "--header", {"header": True}),
    ],
)
def test_an_ambiguous_layout_needs_an_option(saved, text, cause, options):
    with pytest.raises(ig.InputError, match=cause):
        ig.ContingencyTable.from_csv(saved(text))
    assert ig.ContingencyTable.from_csv(saved(text), **options).counts == COUNTS


def test_thousands(saved):
    assert ig.ContingencyTable.from_csv(saved("1 200;1.000.000\n1'500;2.000,00")).counts == [
        [1200, 10**6],
        [1500, 2000],
    ]
    with pytest.raises(ig.InputError, match=r"line 1, field 1 is 1\.200.*--thousands"):
        ig.ContingencyTable.from_csv(saved("1.200;3\n4;5"))
    assert ig.ContingencyTable.from_csv(saved("1.200;3\n4;5"), thousands=".").counts[0] == [1200, 3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows of counts"),
        ("4,7\n", "only one row"),
        ("4,7\n32\n", "line 2 has 1 fields"),
        ("4\n7,2\n32,5\n", "line 1 has 1 fields"),
        ("4,7,2\n32,,6\n", "line 2, field 2 is empty"),
        (",7,2\n32,5,6\n9,1,1\n", "--header"),
        ("4,-7\n32,5\n", "negative"),
        ("4,7.5\n32,5\n", "whole number"),
        (",a,b\nx,n/a,n/a\ny,1,2\nz,5,4\n", "line 2, field 2 is 'n/a'"),
        (",a,b\nx,1,2\ny,5,4\nz,?,?\n", "line 4, field 2"),
        (",a,b,c\nx,<5,7,9\ny,<5,8,6\n", "'<5'"),
        (",a,b\nx,1,2\ny,5,4\nTotal,6,7\n", "add up to 6"),
        (",a,b\nx,1,2\ny,5,4\n\n,a,b\nz,3,3\nw,1,1\n", "line 5"),
        ("x,y,n\na,c,?\na,d,2\nb,c,3\nb,d,4\n", "line 2, field 3"),
        ("x,y,n\na,c,1\na,d,2\nb,C,3\nb,d,4\n", "no line gives the cell"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(saved, text, cause):
    with pytest.raises(ig.InputError, match=cause):
        ig.ContingencyTable.from_csv(saved(text))


def test_the_command_prints_odds_ratios_and_standard_errors(saved, capsys):
    assert main(["table", saved(",milk,tea,Total\nmilk,3,1,4\ntea,1,3,4\n")]) == 0
    printed = capsys.readouterr()
    y = 6.40831965819967
    weights = [c * y**k for k, c in enumerate([1, 16, 36, 16, 1])]
    error = (sum(w * (k - 3) ** 2 for k, w in enumerate(weights)) / sum(weights)) ** -0.5
    assert printed.out.splitlines()[-1].split()[:3] == ["tea", "tea", str(y)]
    assert float(printed.out.split()[-1]) == pytest.approx(error, rel=1e-13)
    assert "Total" in printed.err


def test_the_command_on_the_boundary_and_with_an_empty_column(saved, capsys):
    assert main(["table", saved("0,3,0\n0,1,4\n"), "--format", "json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["mle_exists"], [e["odds_ratio"] for e in found["odds_ratios"]]) == (False, ["inf"])


def test_the_command_with_structural_zeros(saved, capsys):
    assert main(["table", saved(",a,b,c\nx,-,3,1\ny,9,1,3\n"), "--structural-zero=-"]) == 0
    assert "p[x, b] p[y, c] / (p[x, c] p[y, b])  6.40831965819967" in capsys.readouterr().out


def test_the_command_refuses_bad_input_with_status_2(saved, capsys):
    assert main(["table", saved("1,2\n3,-4\n")]) == 2
    assert "line 2, field 2" in capsys.readouterr().err


def test_a_row_of_units_does_not_replace_the_names(saved, capsys):
    assert main(["table", saved("drug,none,some\n,-,-\nplacebo,29,7\nactive,13,12\n")]) == 0
    assert capsys.readouterr().out.split()[:3] == ["none", "some", "placebo"]
