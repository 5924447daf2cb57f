"""The ways of exploring. Each is one file with one record."""
