"""A-hypergeometric distributions: contingency tables and other counts, given their margins."""

from infogeo_sym.hypergeometric.distribution import AHypergeometric
from infogeo_sym.hypergeometric.gaussian import GaussianLimit
from infogeo_sym.hypergeometric.mle import ConditionalMLE
from infogeo_sym.hypergeometric.polytope import NewtonPolytope
from infogeo_sym.hypergeometric.table import ContingencyTable

__all__ = ["AHypergeometric", "ConditionalMLE", "ContingencyTable", "GaussianLimit", "NewtonPolytope"]
