"""Running a script in Maxima, the fastest peer. Install it with `apt-get install maxima maxima-share`."""

import re
import resource
import subprocess
import tempfile
from pathlib import Path

from sympy.printing.str import StrPrinter

CAP = 20  # CPU seconds for one case


class _Printer(StrPrinter):
    def _print_polygamma(self, e):
        return f"psi[{e.args[0]}]({self._print(e.args[1])})"

    def _print_besseli(self, e):
        return f"bessel_i({self.stringify(e.args, ',')})"

    def _print_Pi(self, e):
        return "%pi"

    def _print_Infinity(self, e):
        return "inf"

    def _print_NegativeInfinity(self, e):
        return "minf"


def to_maxima(expr):
    return _Printer().doprint(expr).replace("**", "^")


def run(script, files=(), cap=CAP):
    """What the script printed with emit("tag", value), by tag. It is stopped after `cap` seconds."""
    head = "display2d: false$ linel: 1000000$ ratprint: false$\n"
    head += 'emit(tag, value) := ?format(true, "~%@~a ~a~%", tag, string(value))$\n'
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {"job.mac": head + script, **dict(files)}.items():
            Path(folder, name).write_text(text)
        output = subprocess.run(
            ["maxima", "--very-quiet", '--batch-string=batchload("job.mac")$'],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (int(cap) + 1,) * 2),
            check=False,
        ).stdout
    return dict(re.findall(r"^@(\w+) (.*)$", output, re.MULTILINE))
