"""Lessons, the quiz and worksheets."""
