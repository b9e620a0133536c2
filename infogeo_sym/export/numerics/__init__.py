"""Formulas compiled to floating-point code that bounds its own error, and the back ends around it."""
