"""Integrals and sums over a sample space, by structure."""
