import pytest

import infogeo_sym as ig

CLEAN = 'density = "b*exp(-b*x)"\n[sample]\nx = "(0, oo)"\n[parameters]\nb = "(0, oo)"\n'


def load(folder, text, encoding="utf-8"):
    path = folder / "family.toml"
    path.write_bytes(text.encode(encoding))
    return ig.load(path)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("b*exp(-b*x)", "b\u00a0e^(−b x)"),
        CLEAN.replace('"(0, oo)"', "[0, inf]"),
        'potential = "-log(b)"\n[parameters]\nb = "[0, ∞)"',
        'metric = [["1/b^2"]]\nwhere = "b > 0"\nparameters = {b = "R"}',
    ],
)
def test_every_form_gives_the_clean_result(tmp_path, text):
    assert str(load(tmp_path, text).metric()) == "g[b, b] = b**(-2)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("[parameters]", "[paramters]"), "did you mean 'parameters'"),
        (CLEAN + 'where = ["b < 1"]\n', "move it above"),
        (CLEAN.replace('[sample]\nx = "(0, oo)"\n', ""), r"no \[sample\]"),
        ('potential = "b"\n' + CLEAN, "exactly one"),
        (CLEAN.replace('"b*exp(-b*x)"', "b*exp(-b*x)"), "not valid TOML"),
        (CLEAN.replace('x = "(0, oo)"', 'x = "(1, 0)"'), "empty"),
        (CLEAN.replace('b = "(0, oo)"', 'b = "1..5"'), "declare an integer as a constant"),
        (CLEAN.replace('b = "(0, oo)"', 'b = "(0, x)"'), "uses x"),
    ],
)
def test_a_fault_in_a_file_is_named(tmp_path, text, message):
    with pytest.raises(ig.InputError, match=message):
        load(tmp_path, text)


def test_another_encoding_and_a_missing_file_are_named(tmp_path):
    with pytest.raises(ig.InputError, match="not UTF-8"):
        load(tmp_path, CLEAN, "utf-16")
    with pytest.raises(ig.InputError, match="cannot read"):
        ig.load(tmp_path / "absent.toml")
