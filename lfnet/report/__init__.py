"""Figures, tables, graph drawings and HTML pages."""
