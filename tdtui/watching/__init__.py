"""Checking a student's own learning loop, update by update."""
