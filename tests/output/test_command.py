"""`infogeo derive` and `infogeo list`, as a user runs them."""

import json
import os
import signal
import subprocess
import sys

import mpmath
import pytest

import infogeo_sym as ig
from infogeo_sym.cli import COMMANDS, main
from infogeo_sym.report import document
from infogeo_sym.report.quantities import QUANTITIES

INFOGEO = [sys.executable, "-m", "infogeo_sym"]
SPHERE = """metric = [[1, 0, 0], [0, "sin(u)**2", 0], [0, 0, "sin(u)**2*sin(v)**2"]]
parameters = { u = "(0, pi)", v = "(0, pi)", w = "(0, 2*pi)" }
"""


@pytest.fixture
def run(capsys):
    def command(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return command


def test_text_and_latex(run, gamma_file):
    assert run("derive", gamma_file, "metric") == (
        0,
        "g[a, a] = polygamma(1, a)\ng[a, b] = -1/b\ng[b, b] = a/b**2\n",
        "",
    )
    assert run("derive", gamma_file, "--format", "latex", "scalar_curvature")[1] == (
        r"R = \frac{a\,\psi''(a) + \psi'(a)}{2(a\,\psi'(a) - 1)^{2}}" + "\n"
    )


@pytest.mark.parametrize("format", ["text", "latex", "json"])
@pytest.mark.parametrize("quantity", QUANTITIES)
def test_every_quantity_in_every_format(run, gamma_file, tmp_path, quantity, format):
    path = tmp_path / "curve.toml"
    path.write_text('density = "b*exp(-b*x)"\nsample = {x = "(0, oo)"}\nparameters = {b = "(0, oo)"}')
    source = path if quantity == "efron_curvature" else gamma_file
    status, out, err = run("derive", source, quantity, "--format", format, "--alpha", "-1/2")
    assert (status, err) == (0, "")
    assert json.loads(out)["quantities"] if format == "json" else out.strip() and " at 0x" not in out


def test_the_published_curvature_of_the_gamma_family(run, gamma_file):
    _, out, _ = run("derive", gamma_file, "sectional_curvature", "--at", "a=1,b=log(9, 3)", "--digits", 11)
    assert out.startswith("K = -0.45630369144\n")


def test_every_plane_of_a_sphere(run, tmp_path):
    (tmp_path / "sphere.toml").write_text(SPHERE)
    assert (
        run("derive", tmp_path / "sphere.toml", "sectional_curvature")[1]
        == "K[u, v] = 1\nK[u, w] = 1\nK[v, w] = 1\n"
    )


def test_json_holds_formulas_that_read_back_and_their_values(run, gamma_file):
    arguments = [
        "metric",
        "riemann",
        "--alpha",
        "alpha",
        "--at",
        "a=2,b=3",
        "--at",
        "alpha=1/3",
        "--format",
        "json",
    ]
    record = json.loads(run("derive", gamma_file, *arguments)[1])
    assert (record["format_version"], record["coordinates"], record["at"]["alpha"]) == (1, ["a", "b"], "1/3")
    metric, riemann = record["quantities"].values()
    assert float(metric["values"][0][0]) == pytest.approx(float(mpmath.pi**2 / 6 - 1), rel=1e-14)
    again = ig.from_metric(metric["components"], record["ranges"])
    assert again.metric().expr == ig.load(gamma_file).metric().expr
    assert riemann["components"][0][1][1][0] == "-" + riemann["components"][0][1][0][1] != "-0"


def test_python_output_runs(run, gamma_file):
    module = {}
    exec(run("derive", gamma_file, "metric", "--format", "python")[1], module)
    assert module["metric"](1.0, 2.0)[0][0] == pytest.approx(float(mpmath.pi**2 / 6))


def test_the_catalogue_and_its_list(run):
    assert "gamma" in run("list")[1].split()
    assert run("derive", "dirichlet(3)", "metric")[1].count("\n") == 6
    assert [line.split()[0] for line in run("list", "quantities")[1].splitlines()] == list(QUANTITIES)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("derive missing.toml", "cannot read missing.toml"),
        ("derive gama", "gamma"),
        ("derive FILE metrics", "did you mean 'metric'"),
        ("derive FILE __class__", "not a quantity"),
        ("derive FILE --alpha a", "coordinate"),
        ("derive FILE --alpha x", "sample variable"),
        ("derive FILE --alpha (", "in --alpha"),
        ("derive FILE --alpha oo", "in --alpha"),
        ("derive FILE metric --at a=-1,b=1", "outside its range"),
        ("derive FILE metric --at a=1", "b"),
        ("derive FILE metric --at 1,2", "name=value"),
        ("derive FILE metric --at a=1,a=2", "twice"),
        ("derive FILE metric --at a=1,c=2", "c"),
        ("derive FILE is_flat --at a=1,b=1", "no numeric value"),
        ("derive FILE metric --at a=1,b=1 --digits 0", "--digits"),
        ("derive FILE --format yaml", "invalid choice"),
        ("derive FILE --output no/such/file", "no folder"),
        ("derive FILE --output .", "folder"),
        ("report", "name a family"),
        ("report missing.toml", "cannot read"),
        ("report FILE --jobs 0", "at least one job"),
        ("frobnicate", "invalid choice"),
        ("", "usage"),
    ],
)
def test_bad_input_gets_status_2_and_its_cause(run, gamma_file, arguments, cause):
    status, out, err = run(*(gamma_file if word == "FILE" else word for word in arguments.split()))
    assert (status, out) == (2, "")
    assert cause in err and "Traceback" not in err


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(run, command):
    status, out, _ = run(command, "--help")
    assert status == 0 and out.startswith(f"usage: infogeo {command}")


def test_a_refusal_shows_what_came_before_but_leaves_the_file_alone(run, tmp_path):
    source, output = tmp_path / "flat.toml", tmp_path / "out.txt"
    source.write_text('metric = [[1, 1], [1, 1]]\nparameters = {u = "R", v = "R"}')
    output.write_text("before")
    status, out, err = run("derive", source, "metric", "inverse_metric")
    assert status == 2 and "g[u, v] = 1" in out and "singular" in err
    assert run("derive", source, "metric", "inverse_metric", "--output", output)[0] == 2
    assert output.read_text() == "before"
    assert run("derive", source, "entropy")[0] == 2


def test_an_interrupted_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    output = tmp_path / "out.txt"
    output.write_text("before")
    monkeypatch.setattr(document.shutil, "copymode", interrupt)
    with pytest.raises(KeyboardInterrupt):
        document.write_file(output, "after")
    assert (output.read_text(), os.listdir(tmp_path)) == ("before", ["out.txt"])


def test_a_link_and_a_mode_survive_writing(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    document.write_file(link, "θ")
    assert (
        link.is_symlink() and target.read_bytes() == "θ".encode() and target.stat().st_mode & 0o777 == 0o600
    )


def test_a_closed_pipe_is_quiet(gamma_file):
    ours, theirs = os.pipe()
    os.close(ours)
    done = subprocess.run(
        [*INFOGEO, "derive", gamma_file], stdout=theirs, stderr=subprocess.PIPE, check=False
    )
    os.close(theirs)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_gives_130(gamma_file, tmp_path):
    command = [*INFOGEO, "report", *[gamma_file] * 500, "--output", tmp_path / "atlas.tex"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        process.stderr.read(1)  # the progress bar has appeared
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert (process.returncode, os.listdir(tmp_path)) == (130, ["gamma.toml"])


def test_deriving_loads_nothing_heavy(gamma_file):
    script = (
        "import sys; from infogeo_sym.cli import main;"
        "main(sys.argv[1:]); assert not {'numpy', 'scipy', 'tqdm'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, "derive", gamma_file], check=False).returncode == 0


def test_a_divergence_between_two_points(run):
    # log 2 + (1 + 1)/8 − 1/2
    assert run("derive", "normal", "kl", "--at", "mu=0,sigma=1,mu_Q=1,sigma_Q=2")[1].startswith(
        "KL = 0.44314718"
    )
    assert "sigma_Q" in run("derive", "normal", "kl", "--at", "mu=0,sigma=1")[2]
