"""The derivations book: statements of information geometry, each executed by the engine."""
