"""The result folder: its record, its store and its CSV files."""
