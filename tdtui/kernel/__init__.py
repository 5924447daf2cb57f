"""The learning loop and all that it calls: plain Python, in the subset that Numba can compile."""
