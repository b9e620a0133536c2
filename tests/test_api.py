"""docs/api.md names the whole public interface, with the signatures that it has."""

import inspect
import re
from pathlib import Path

import pytest

import infogeo_sym as ig

DOCS = Path(__file__).parent.parent / "docs"
PAGE = (DOCS / "api.md").read_text("utf-8")
_, *PARTS = re.split(r"^##+ (.*)$", PAGE, flags=re.MULTILINE)
SECTIONS = dict(zip(PARTS[::2], PARTS[1::2], strict=True))
SUBPACKAGES = ["catalog", "deformed", "hypergeometric", "plot", "scores"]


def mentioned(text):
    return set(re.findall(r"`(\w+)[`(]", text))


def owner(heading):
    """The class or subpackage that a section describes, or else the package."""
    name = heading.removeprefix("ig.")
    return getattr(ig, name) if name in dir(ig) else ig


def plain_signature(function):
    signature = inspect.signature(function)
    parameters = [p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"]
    return str(signature.replace(parameters=parameters, return_annotation=signature.empty)).replace("'", '"')


def test_every_top_level_name_is_there():
    headings = {heading.removeprefix("ig.") for heading in SECTIONS}
    assert set(ig.__all__) - mentioned(PAGE) - headings == set()


@pytest.mark.parametrize("name", SUBPACKAGES)
def test_every_name_of_a_subpackage_is_in_its_section(name):
    assert set(getattr(ig, name).__all__) - mentioned(SECTIONS[f"ig.{name}"]) == set()


@pytest.mark.parametrize("name", ["Manifold", "Family", "Connection", "Tensor", "Legendre", "Verdict"])
def test_every_public_member_is_in_its_section(name):
    members = {member for member in dir(getattr(ig, name)) if not member.startswith("_")}
    inherited = set(dir(ig.Manifold)) if name == "Family" else set()
    assert members - inherited - mentioned(SECTIONS[name]) == set()


def test_every_signature_is_the_real_one():
    calls = [
        (owner(heading), name, shown)
        for heading, text in SECTIONS.items()
        for cell in re.findall(r"^\| (.*?) \|", text, flags=re.MULTILINE)
        for name, shown in re.findall(r"`(\w+)(\(.*?\))`", cell)
    ]
    assert len(calls) > 150
    real = [(name, shown, plain_signature(getattr(home, name))) for home, name, shown in calls]
    assert [row for row in real if row[1] != row[2]] == []


def test_every_link_has_its_target():
    for page, anchor in re.findall(r"\]\(([\w.-]+)(?:#([\w-]+))?\)", PAGE):
        headings = re.findall(r"^#+ (.*)$", (DOCS / page).read_text("utf-8"), flags=re.MULTILINE)
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings], anchor
