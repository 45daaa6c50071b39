"""The public fitting functions, and the results they return."""
