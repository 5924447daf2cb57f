"""What there is to say about a run: sentences, formulas and code."""
