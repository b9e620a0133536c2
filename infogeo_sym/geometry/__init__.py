"""Charts, tensors, connections, curvature and duality. Nothing here knows of probability."""
