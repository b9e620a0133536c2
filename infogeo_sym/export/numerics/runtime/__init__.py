"""What compiled code calls. It imports nothing else of the package, so standalone modules can embed it."""
