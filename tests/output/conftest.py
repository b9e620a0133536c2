import shutil
import subprocess

import pytest

GAMMA = """name = "Gamma"
density = "b**a * x**(a - 1) * exp(-b*x) / gamma(a)"
[sample]
x = "(0, oo)"
[parameters]
a = "(0, oo)"
b = "(0, oo)"
"""


@pytest.fixture
def gamma_file(tmp_path):
    path = tmp_path / "gamma.toml"
    path.write_text(GAMMA)
    return str(path)


@pytest.fixture
def pdflatex(tmp_path):
    """Compiles a document, requires that TeX found no fault in it, and returns the log."""
    if shutil.which("pdflatex") is None:
        pytest.skip("pdflatex is not installed")

    def compile_document(source):
        (tmp_path / "paper.tex").write_text(source, encoding="ascii")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120, check=False)
        log = (tmp_path / "paper.log").read_text(encoding="latin-1")
        assert done.returncode == 0, log[log.find("\n!") :][:600]
        assert "Overfull" not in log, log[log.index("Overfull") :][:600]
        assert "Missing character" not in log
        return log

    return compile_document
