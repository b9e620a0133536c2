"""Documents: fact sheets of families, and the pieces that they are made of."""
