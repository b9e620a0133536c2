"""The differential field, domains and ball evaluation."""
