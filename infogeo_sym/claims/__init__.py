"""Claim files: a family and formulas as printed, each checked by `verify`."""

from infogeo_sym.claims.files import Claim, read_claims
from infogeo_sym.claims.results import Result, check_claims

__all__ = ["Claim", "Result", "check_claims", "read_claims"]
