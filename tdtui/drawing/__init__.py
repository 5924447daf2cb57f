"""Turns a session into lines of styled text. Pure functions, shared by the app and the command line."""
