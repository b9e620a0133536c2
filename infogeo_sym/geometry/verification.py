"""`verify`: the verdict on an equation between scalars, tensors or formulas in index notation."""

from __future__ import annotations

from typing import Any

from infogeo_sym.algebra.lock import exclusive
from infogeo_sym.geometry.manifold import Manifold
from infogeo_sym.geometry.notation.statement import read_statement
from infogeo_sym.proof.mutation import Mutant, mutants
from infogeo_sym.proof.verdict import Verdict

__all__ = ["assert_proved", "assert_refuted", "mutation_check", "verify"]


@exclusive
def verify(
    lhs: Any,
    rhs: Any = None,
    *,
    on: Manifold | None = None,
    assuming: Any = None,
    constants: Any = None,
    functions: Any = None,
    define: Any = None,
) -> Verdict:
    """Whether lhs = rhs on the domain of `on`: proved, refuted with a witness, or undecided.

    A side is a tensor, a SymPy object, nested lists or text. One text may hold the whole equation;
    otherwise a missing `rhs` is zero. `assuming` narrows the domain by inequalities and equations,
    `constants` declares more symbols with their ranges, `functions` lists names of arbitrary smooth
    functions, and `define` names tensors for the text, as {"v^i": ["a", "b"]}.

    >>> import infogeo_sym as ig
    >>> m = ig.from_potential("-log(t)", parameters={"t": "(0, oo)"})
    >>> verify("d_k g_ij = Gamma(alpha)_ki,j + Gamma(-alpha)_kj,i", on=m).status
    'proved'
    >>> verify(m.cubic(), "2/t**3").slip
    'a sign; the right side should be negated'
    """
    options = {"assuming": assuming, "constants": constants, "functions": functions, "define": define}
    return read_statement(lhs, rhs, on, **options).verdict()


def assert_proved(lhs: Any, rhs: Any = None, **options: Any) -> Verdict:
    """For a test suite: raise AssertionError, with the witness or the reason, unless `verify` proves it."""
    __tracebackhide__ = True
    return _expect("proved", verify(lhs, rhs, **options))


def assert_refuted(lhs: Any, rhs: Any = None, **options: Any) -> Verdict:
    """For a test suite: raise AssertionError unless `verify` finds a witness against the claim."""
    __tracebackhide__ = True
    return _expect("refuted", verify(lhs, rhs, **options))


def _expect(status: str, verdict: Verdict) -> Verdict:
    __tracebackhide__ = True
    if verdict.status != status:
        raise AssertionError(f"expected {status}, but the claim is {verdict!r}")
    return verdict


@exclusive
def mutation_check(
    lhs: Any,
    rhs: Any = None,
    *,
    on: Manifold | None = None,
    assuming: Any = None,
    constants: Any = None,
    functions: Any = None,
    define: Any = None,
) -> list[Mutant]:
    """The verdicts on a claim with its right side negated, doubled, moved by 1e-40 and transposed.

    The prover passes if every mutant is `sound`: none was proved that a numeric evaluation shows false.

    >>> [(m.kind, m.verdict.status, m.sound) for m in mutation_check("exp(2*x)", "exp(x)**2")]
    [('sign', 'refuted', True), ('factor', 'refuted', True), ('1e-40', 'refuted', True)]
    """
    options = {"assuming": assuming, "constants": constants, "functions": functions, "define": define}
    statement = read_statement(lhs, rhs, on, **options)
    domain = None if statement.premises else statement.domain
    return mutants(statement.equations, domain, statement.decide, statement.instances)
