"""The default network fit: a likelihood search over links and jumps."""
