"""A run, its history, and what makes its steps."""
