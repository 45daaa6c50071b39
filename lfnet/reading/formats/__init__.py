"""Each kind of file, opened as a grid of text or, where it has types, as DataFrames."""
