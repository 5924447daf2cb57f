"""Saved runs and auto-saves."""
