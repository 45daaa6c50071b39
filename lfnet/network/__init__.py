"""Sparse networks with unknown inputs. Equation numbers are those of the second paper."""
