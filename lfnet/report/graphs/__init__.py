"""Drawings of graphs: where nodes and links go, and which of a fit's are shown."""
