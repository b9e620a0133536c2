"""The chapters in order. Importing them derives nothing."""

from derivations import a_models, b_algorithms, b_duality, c_deformed, d_tables, e_scores

__all__ = ["CHAPTERS", "b_algorithms"]  # b_algorithms adds its entries to the chapter of b_duality

CHAPTERS = (a_models.entry, b_duality.entry, c_deformed.entry, d_tables.entry, e_scores.entry)
