"""The algorithms. Each is one file with one record, and rules.py has the three rules of the lecture."""
