"""Public data sets: downloaded on demand, checked, and never shipped."""
