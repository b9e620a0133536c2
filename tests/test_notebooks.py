"""Every notebook runs, draws, and is stored with its outputs and nothing of the machine that ran it."""

import os
import re
from pathlib import Path

import pytest

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")
pytest.importorskip("ipykernel")
pytest.importorskip("matplotlib")

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def pictures(notebook):
    outputs = (output for cell in code_cells(notebook) for output in cell.outputs)
    return [output.data["image/png"] for output in outputs if "image/png" in output.get("data", ())]


def test_there_are_notebooks():
    assert len(NOTEBOOKS) >= 7


@each_notebook
def test_it_runs_without_warnings_and_draws_what_is_stored(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    stored = len(pictures(notebook))
    # Any other back end would keep the pictures out of the notebook.
    environment = {**os.environ, "MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    client = nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(tmp_path)}})
    client.execute(env=environment)
    assert len(pictures(notebook)) == stored > 0
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    assert not [output.text for output in outputs if "Warning" in output.get("text", "")]


@each_notebook
def test_it_is_stored_clean(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not any(cell.metadata for cell in notebook.cells)
    assert all(output.output_type != "error" for cell in cells for output in cell.outputs)
    assert all(len(picture) < 60_000 for picture in pictures(notebook))
    text = path.read_text("utf-8")
    for picture in pictures(notebook):
        text = text.replace(picture, "")
    assert not re.search(r"/(tmp|home|root|Users|usr|work)/| at 0x", text)
    for link in re.findall(r"\]\((\.\./[^)#]+)", text):
        assert (path.parent / link).exists(), link
