"""Drawing for files and for the command line."""
