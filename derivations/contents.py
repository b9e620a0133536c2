"""The chapters in order. Importing them derives nothing."""

from derivations import a_models, b_algorithms, c_escorts, d_tables, e_scores

# The second part of a chapter imports the first, and adds its entries to the same `entry`.
CHAPTERS = tuple(module.entry for module in (a_models, b_algorithms, c_escorts, d_tables, e_scores))
