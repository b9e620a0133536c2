"""From users' text, SymPy objects and files to expressions and domains. No text is ever executed."""
