"""LaTeX, text and numeric code for a `Formula`."""
