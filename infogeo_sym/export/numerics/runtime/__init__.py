"""What compiled code calls. These modules import nothing else of the package: standalone modules embed them."""
