"""The command line: argument parsing, progress and printing."""
