"""Named families, as definitions only."""
