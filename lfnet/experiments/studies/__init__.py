"""The kinds of problem, with their generators, data sets and metrics."""
