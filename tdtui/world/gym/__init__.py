"""Gymnasium, in both directions: our worlds as envs, and envs as worlds."""
