"""From a file or a user's table to a checked series."""
