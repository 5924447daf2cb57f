"""The methods that keep something besides their table: a file for each, and learning.py to choose."""
