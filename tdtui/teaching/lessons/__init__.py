"""Lessons: Markdown slides, with commands that set the scene for each."""
