"""Users' own generators, methods, solvers and metrics."""
