"""Densities, their exponential and mixture structure, and divergences between members."""
