"""Solvers for one node of the convex problem (7)."""
