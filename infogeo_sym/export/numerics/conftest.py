"""pytest imports every module in search of doctests; these two need packages that are optional."""

collect_ignore = ["jax_backend.py", "torch_backend.py"]
