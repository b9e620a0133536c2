"""Claim files, and the command that runs them."""

import json
from pathlib import Path

import pytest

import infogeo_sym as ig
from infogeo_sym.cli import main

SAMPLE = Path(__file__).parent / "files" / "normal.toml"
PLANE = 'metric = [["1/y^2", 0], [0, "1/y^2"]]\nparameters = { x = "(-oo, oo)", y = "(0, oo)" }\n'


@pytest.fixture
def write(tmp_path):
    def save(text, name="claims.toml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return str(tmp_path / name)

    return save


def test_a_file_that_comes_out_as_expected_exits_with_0(capsys):
    assert main(["verify", str(SAMPLE)]) == 0
    assert capsys.readouterr().out.endswith("4 claims: 3 proved, 1 refuted as expected, 0 failed\n")


def test_a_file_saved_on_windows_reads_alike(write):
    path = write(SAMPLE.read_text(encoding="utf-8").replace("\n", "\r\n"), encoding="utf-8-sig")
    assert [result.status for result in ig.check_claims(path)] == ["proved"] * 3 + ["refuted"]


@pytest.mark.parametrize(
    "claim",
    [
        'formula = "K = 1"',
        'formula = "K = -1"\nexpect = "refuted"',
        'formula = "asin(x/sqrt(1 + x^2)) = atan(x)"',
    ],
)
def test_a_claim_that_fails_exits_with_1(write, capsys, claim):
    write(PLANE, "plane.toml")
    assert main(["verify", str(SAMPLE), write(f'family = "plane.toml"\n[[claim]]\n{claim}')]) == 1
    assert capsys.readouterr().out.count("FAIL") == 1


def test_json_has_a_version_and_the_witness(capsys):
    assert main(["verify", "--format", "json", str(SAMPLE)]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["format_version"] == 1
    assert document["summary"] == {
        "total": 4,
        "failed": 0,
        "proved": 3,
        "refuted": 1,
        "undecided": 0,
        "error": 0,
    }
    witness = document["claims"][3]["verdict"]["witness"]
    assert (witness["lhs"], witness["rhs"], list(witness["point"])) == ("-0.5", "0.5", ["mu", "sigma"])


def test_each_claim_may_have_its_own_family_and_add_to_the_shared_options(write):
    path = write(
        """
        family = { abstract = "potential", dimension = 2 }
        constants = { q = "(0, 1)" }
        [[claim]]
        formula = "h_ij = q d_i eta_j"
        define = { h_ij = "q g_ij" }
        [[claim]]
        family = "gamma"
        formula = "Abs(q - r) g_ij = (r - q) g_ji"
        constants = { r = "(1, 2)" }
        """
    )
    assert [result.detail for result in ig.check_claims(path) if not result] == []


def test_a_faulty_formula_exits_with_2_but_the_others_still_run(write, capsys):
    assert main(["verify", write('[[claim]]\nformula = "1 + = 2"\n[[claim]]\nformula = "1 + 1 = 2"')]) == 2
    assert "1 proved, 1 failed" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[claims]]\nformula = "1 = 1"', "did you mean 'claim'"),
        ('[[claim]]\nformula = "1 = 1"\nexcept = "refuted"', "did you mean 'expect'"),
        ('[[claim]]\nformula = "1 = 1"\nexpect = "false"', "must be one of"),
        ('[[claim]]\nformula = "R"', "must be an equation"),
        ('[[claim]]\nlhs = "1"', "both lhs and rhs"),
        ('[[claim]]\nformula = "1 = 1"\nconstants = "q"', "must be a table"),
        ('title = "empty"', "no claims"),
        (PLANE, "defines a family"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(write, text, message):
    with pytest.raises(ig.InputError, match=message):
        ig.check_claims(write(text))
