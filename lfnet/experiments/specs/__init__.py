"""From a spec file to a checked plan of work."""
