"""Each relation that the field knows gives a proof, and a near miss gives a witness."""

import pytest
import sympy

from infogeo_sym.algebra.field import Field
from infogeo_sym.algebra.zero import decide_zero
from infogeo_sym.syntax import reading
from tests.algebra.formulas import DOMAIN, POINTS, SYMBOLS, assert_same

IDENTITIES = """
p**(2*a - 1) = (p**a)**2/p
(a*b)**x = a**x*b**x
exp(2*x) - 1 = (exp(x/2) - 1)*(exp(x/2) + 1)*(exp(x) + 1)
a**(1/(b + 1))*a**(b/(b + 1)) = a
1/(sqrt(a + 1) - sqrt(a)) = sqrt(a + 1) + sqrt(a)
(a**(1/6) + 1)*(a**(1/6) - 1) = a**(1/3) - 1
sqrt(6*a) = sqrt(2*b)*sqrt(3*a/b)
log(p/(1 - p)) = -log(1/p - 1)
log(1 + exp(x)) = x + log(1 + exp(-x))
log(x**2*a) = 2*log(Abs(x)) + log(a)
sqrt(x**2 - 2*x*y + y**2) = Abs(y - x)
Abs(p**2 - p) = p*(1 - p)
Max(x, y)*Min(x, y) = x*y
gamma(a + 3) = a*(a + 1)*(a + 2)*gamma(a)
gamma(a)*gamma(a + 1/2) = 2**(1 - 2*a)*sqrt(pi)*gamma(2*a)
gamma(p)*gamma(1 - p) = pi/sin(pi*p)
gamma(1/3)*gamma(2/3) = 2*pi/sqrt(3)
beta(a + 1, b) + beta(a, b + 1) = beta(a, b)
polygamma(1, a + 1) = polygamma(1, a) - 1/a**2
polygamma(0, a/2) + polygamma(0, (a + 1)/2) = 2*polygamma(0, a) - 2*log(2)
polygamma(2, 1 - p) - polygamma(2, p) = 2*pi**3*cos(pi*p)/sin(pi*p)**3
besselk(a + 1, b) - besselk(1 - a, b) = 2*a*besselk(a, b)/b
besseli(0, b) - besseli(2, b) = 2*besseli(1, b)/b
besseli(3/2, b) = sqrt(2/(pi*b))*(cosh(b) - sinh(b)/b)
uppergamma(a + 1, b) = a*uppergamma(a, b) + b**a*exp(-b)
uppergamma(a, b) + lowergamma(a + 1, b)/a = gamma(a) - b**a*exp(-b)/a
sin(x + y) = sin(x)*cos(y) + cos(x)*sin(y)
tan(x/2) = sin(x)/(1 + cos(x))
cos(x) = 1 - 2*sin(x/2)**2
sin(3*x) = 3*sin(x) - 4*sin(x)**3
cos(2*atan(x)) = (1 - x**2)/(1 + x**2)
cosh(x)**2 - sinh(x)**2 = 1
cosh(2*asinh(x)) = 1 + 2*x**2
erf(x) + erfc(x) = 1
Phi(x) + Phi(-x) = 1
zeta(a + 1, b + 1) = zeta(a + 1, b) - b**(-a - 1)
""".strip().splitlines()


@pytest.mark.parametrize("identity", IDENTITIES)
def test_identity_is_proved_and_its_neighbour_refuted(identity):
    lhs, rhs = (reading.expression(side, reading.names_of(SYMBOLS)) for side in identity.split("="))
    assert_same(lhs, rhs, POINTS[:1])
    field = Field(DOMAIN)
    gap = field.convert(lhs) - field.convert(rhs)
    assert decide_zero(gap).status == "zero"
    assert decide_zero(gap + field.convert(sympy.Rational(1, 10**40))).status == "nonzero"
