"""Claims in index notation: their text, the names that they may use, and the summation convention."""
