"""Verdicts: proved, refuted with a witness, or undecided."""
