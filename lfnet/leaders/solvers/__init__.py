"""Solvers of the convex relaxation, (5) and (12)."""
