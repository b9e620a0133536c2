"""Shapes, domains, bad input, hostile names, memory and pickling."""

import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
import sympy

import infogeo_sym as ig
from infogeo_sym.export.standalone import python_module
from infogeo_sym.geometry.numeric_functions import lambdify, natural_gradient

NORMAL = ig.from_metric([["1/s**2", 0], [0, "2/s**2"]], parameters={"m": "R", "s": "(0, oo)"})
METRIC = NORMAL.metric().lambdify()


def standalone(tensor, outside="raise"):
    module = {}
    exec(python_module({"tensor": tensor.formula}), module)
    return lambda *point: module["tensor"](*point, outside=outside)


EXPORTS = [lambda tensor, **options: tensor.lambdify(**options), standalone]
REFUSALS = (ig.DomainError, ValueError)


@pytest.mark.parametrize("s", [2, 2.0, np.float32(2), np.int8(2), np.array(2), Fraction(2), sympy.Integer(2)])
def test_any_real_number_is_an_argument(s):
    assert METRIC(0, s).tolist() == METRIC(s=s, m=0).tolist() == [[0.25, 0], [0, 0.5]]


def test_arguments_broadcast_and_the_axes_come_last():
    s = np.arange(1.0, 9001)
    found = NORMAL.christoffel().lambdify()(np.zeros((2, 1)), s)
    assert found.shape == (2, 9000, 2, 2, 2)
    np.testing.assert_allclose(found[1], np.multiply.outer(1 / s, [[[0, -1], [-1, 0]], [[0.5, 0], [0, -1]]]))
    assert METRIC([], 1).shape == (0, 2, 2)
    assert NORMAL.scalar_curvature().lambdify()([0, 1], 2).tolist() == [-1, -1]
    assert NORMAL.cubic().lambdify()([0, 1], 2).shape == (2, 2, 2, 2)


def test_skew_components_keep_their_signs():
    expected = np.array(NORMAL.riemann().evalf([0, 2]), float)
    function = NORMAL.riemann().lambdify()
    assert function(0, 2).tolist() == function([0], 2)[0].tolist() == expected.tolist()


def test_several_tensors_with_a_symbolic_alpha():
    line = ig.from_potential("-log(t)", parameters={"t": "(0, oo)"})
    function = lambdify(line.metric(), line.christoffel(sympy.Symbol("alpha")))
    assert [symbol.name for symbol in function.arguments] == ["t", "alpha"]
    g, christoffel = function(2, [1, -1])
    assert g.ravel().tolist() == [0.25, 0.25] and christoffel.ravel().tolist() == [0, -1]
    with pytest.raises(ig.InputError, match="same coordinates"):
        lambdify(line.metric(), NORMAL.metric())


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("s", [0.0, -1.0, -1e300, np.nan, np.inf])
def test_a_point_outside_is_named_or_nan(export, s):
    for argument in (s, [1, s]):
        with pytest.raises(REFUSALS, match=r"\bs = "):
            export(NORMAL.metric())(0.0, argument)
    found = export(NORMAL.metric(), outside="nan")(0, [1, s])
    assert found[0].tolist() == [[1, 0], [0, 2]] and np.isnan(found[1]).all()


@pytest.mark.parametrize("export", EXPORTS)
def test_joint_conditions_closed_ends_integers_and_poles(export):
    constants = {"p": "[0, 1)", "q": "(-oo, 0)", "n": "1..oo"}
    line = ig.from_metric([[1]], parameters={"t": "R"}, constants=constants, where=["3*p - q <= 1"])
    function = export(line.tensor("n*q/(1 - 8*p)"), outside="nan")
    points = [(0, -1, 2), (0.25, -0.25, 1), (0.25, -0.26, 1), (0, -1, 1.5), (0, 0.5, 1), (0.125, -0.5, 1)]
    np.testing.assert_equal(function(0, *np.transpose(points)), [-2, 0.25, *[np.nan] * 4])
    np.testing.assert_equal([function(0, *point) for point in points], [-2, 0.25, *[np.nan] * 4])


def test_conditions_beyond_the_domain():
    metric = ig.catalog.gev_bounded().metric().lambdify()
    with pytest.raises(ig.DomainError, match=r"xi = -0\.75"):
        metric(0, 1, -0.75)


@pytest.mark.parametrize("s", ["2", None, 1j, [1, [2]], 10**400, sympy.Symbol("s")])
def test_what_is_not_a_real_number_is_refused(s):
    with pytest.raises(ig.InputError):
        METRIC(0, s)


def test_bad_options_and_shapes_are_refused():
    for options in ({"backend": "fortran"}, {"outside": "ignore"}, {"digits": 30}):
        with pytest.raises(ig.InputError):
            NORMAL.metric().lambdify(**options)
    with pytest.raises(ig.InputError, match="broadcast"):
        METRIC([1, 2], [1, 2, 3])


@pytest.mark.parametrize("export", EXPORTS)
def test_names_never_become_code(export):
    names = [
        "lambda",
        "lambda_",
        "t1",
        "f",
        "abs",
        "outside",
        "_retry",
        "ﬁ",
        "fi",
        '"""\n1/0 #',
        "a'",
        "\\",
        "μ",
    ]
    symbols = [sympy.Symbol(name, positive=True) for name in names]
    space = ig.from_metric([[1]], parameters=symbols[:1], constants=symbols[1:])
    function = export(space.tensor(sum((-2) ** k * sympy.log(x) for k, x in enumerate(symbols))))
    values = np.arange(2.0, 2 + len(names))
    assert function(*values) == pytest.approx((-2.0) ** np.arange(len(names)) @ np.log(values))


def test_a_standalone_module_runs_without_the_package(tmp_path):
    curvature = ig.catalog.gamma().scalar_curvature().formula
    text = python_module({"curvature": curvature, "np": curvature, "no good\n": curvature})
    (tmp_path / "exported.py").write_text(text, encoding="utf-8")
    script = (
        "import sys; sys.modules.update(infogeo_sym=None, sympy=None, flint=None); import exported;"
        "print(*exported.__all__, round(exported.curvature(1e16, 1), 12))"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    assert run.stdout.split() == ["curvature", "np_", "no_good_", "-1.0"], run.stderr


def test_memory_follows_the_output():
    function, shapes = ig.catalog.beta().scalar_curvature().lambdify(), np.linspace(1, 3, 1_000_000)
    tracemalloc.start()
    result = function(shapes, shapes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * result.nbytes


def test_manifolds_tensors_and_functions_pickle():
    gamma = ig.catalog.gamma()
    expected = gamma.metric().lambdify()(2, 3).tolist()
    manifold, tensor, function, gradient = pickle.loads(
        pickle.dumps((gamma, gamma.metric(), gamma.metric().lambdify(outside="nan"), natural_gradient(gamma)))
    )
    for copy in (manifold.metric().lambdify(), tensor.lambdify(), function):
        assert copy(2, 3).tolist() == expected
    assert np.isnan(function(-1, 1)).all()
    np.testing.assert_allclose(gradient(2, 3, np.dot(expected, [1, 2])), [1, 2])


def test_a_process_pool_returns_values_and_errors():
    import multiprocessing

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(METRIC, 0, 2).result(60).tolist() == [[0.25, 0], [0, 0.5]]
        with pytest.raises(ig.DomainError, match="s = -2"):
            pool.submit(METRIC, 0, -2).result(60)


def test_joblib():
    joblib = pytest.importorskip("joblib")
    found = joblib.Parallel(n_jobs=2)(joblib.delayed(METRIC)(0, s) for s in (1, 2))
    assert [g[1, 1] for g in found] == [2, 0.5]


def test_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    gamma = ig.catalog.gamma()
    options = {
        "n_workers": 1,
        "threads_per_worker": 2,
        "dashboard_address": "127.0.0.1:0",
        "host": "127.0.0.1",
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        function = gamma.scalar_curvature().lambdify()
        values = client.gather(client.map(function, [1e12, 1e16], [1, 1]), direct=False)
        derived = client.submit(type(gamma).metric, gamma).result(60)
    np.testing.assert_allclose(values, -1, rtol=1e-11)
    assert derived.expr == gamma.metric().expr


def test_a_number_is_a_function_of_no_arguments():
    assert ig.catalog.normal().kl([0, 1], [1, 1]).lambdify()() == 0.5
