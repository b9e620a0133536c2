"""mpmath, JAX and torch, each for real."""

import pickle

import mpmath
import numpy as np
import pytest

import infogeo_sym as ig
from infogeo_sym.geometry.numeric_functions import lambdify, natural_gradient

GAMMA = ig.from_potential("loggamma(a) - a*log(b)", parameters={"a": "(0, oo)", "b": "(0, oo)"})
SHAPES = [1e-6, 2.0, 1e12]
mp = mpmath.mp.clone()
mp.dps = 120


def curvature(a, order=0):
    def formula(a):
        return (mp.psi(1, a) + a * mp.psi(2, a)) / (2 * (a * mp.psi(1, a) - 1) ** 2)

    return mp.diff(formula, mp.mpf(a), order, h=mp.mpf(a) / 10**20) if order else formula(mp.mpf(a))


def assert_derivative(found, order):
    np.testing.assert_allclose(found, [float(curvature(a, order)) for a in SHAPES], rtol=1e-12)


def test_mpmath_at_the_digits_asked_or_the_present_precision():
    tensor, expected = GAMMA.scalar_curvature(), curvature(mp.mpf(10**16) / 3)
    assert abs(mp.mpf(tensor.lambdify(backend="mpmath", digits=70)("10**16/3", 1)) / expected - 1) < 1e-70
    function = tensor.lambdify(backend="mpmath")
    with mpmath.workdps(50):
        assert abs(mp.mpf(function(mpmath.mpf(10**16) / 3, 1)) / expected - 1) < 1e-50
    assert abs(mp.mpf(function(0.1, 1)) / curvature(0.1) - 1) < 1e-15
    assert mpmath.mp.prec == 53


def test_mpmath_broadcasts_and_checks_the_domain():
    found = GAMMA.metric().lambdify(backend="mpmath", outside="nan")([1, -1], 2)
    assert found.shape == (2, 2, 2) and found[0, 0, 1] == -0.5 and mpmath.isnan(found[1, 0, 1])
    with pytest.raises(ig.DomainError, match="a = -1"):
        GAMMA.metric().lambdify(backend="mpmath")(-1, 2)


@pytest.fixture
def jax():
    module = pytest.importorskip("jax")
    before = module.config.jax_enable_x64
    module.config.update("jax_enable_x64", True)
    yield module
    module.config.update("jax_enable_x64", before)


def test_jax_jit_vmap_and_grad_keep_the_accuracy(jax):
    function = pickle.loads(pickle.dumps(GAMMA.scalar_curvature().lambdify(backend="jax")))
    for order in range(3):
        assert_derivative(jax.jit(jax.vmap(function, (0, None)))(np.array(SHAPES), 1.0), order)
        function = jax.grad(function)


def test_jax_jacobians_and_broadcasting(jax):
    function = lambdify(GAMMA.metric(), GAMMA.cubic(), backend="jax")
    point = jax.numpy.array([2.0, 3.0])
    for jacobian in (jax.jacfwd, jax.jacrev):
        np.testing.assert_allclose(
            jax.jit(jacobian(lambda p: function(*p)[0]))(point), function(*point)[1], rtol=1e-13
        )
    assert jax.jit(jax.grad(lambda b: function(point, b)[0][:, 0, 1].sum()))(2.0) == 0.5
    gradient = jax.jit(natural_gradient(GAMMA, backend="jax"))
    np.testing.assert_allclose(gradient(2, 3, function(2, 3)[0] @ point), point)


def test_jax_outside_and_single_precision(jax):
    with pytest.raises(ig.DomainError, match="a = -1"):
        GAMMA.metric().lambdify(backend="jax")(-1.0, 1.0)
    function = jax.jit(GAMMA.scalar_curvature().lambdify(backend="jax", outside="nan"))
    found = function(np.float32([1e12, -1]), np.float32(1))
    assert found.dtype == np.float32 and found[0] == -1 and np.isnan(found[1])


def test_torch_autograd_and_transforms_keep_the_accuracy():
    torch = pytest.importorskip("torch")
    function = GAMMA.scalar_curvature().lambdify(backend="torch")
    shapes = torch.tensor(SHAPES, dtype=torch.float64, requires_grad=True)
    value = function(shapes, 1)
    assert_derivative(value.detach(), 0)
    value.sum().backward()
    assert_derivative(shapes.grad, 1)
    assert_derivative(torch.func.vmap(torch.func.hessian(function), (0, None))(shapes.detach(), 1.0), 2)
    assert function(shapes.float(), 1).dtype == torch.float32


def test_torch_gradients_match_finite_differences():
    torch = pytest.importorskip("torch")
    function = lambdify(GAMMA.metric(), GAMMA.scalar_curvature(), backend="torch")
    a, b = (torch.tensor(x, dtype=torch.float64, requires_grad=True) for x in ([1.5, 2.5], 3.0))
    assert torch.autograd.gradcheck(function, (a, b), check_forward_ad=True)
    assert torch.autograd.gradgradcheck(function, (a, b))
    with pytest.raises(ig.DomainError, match="b = -3"):
        function(a, -b)
