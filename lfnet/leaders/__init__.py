"""Leader-follower identification. Equation numbers are those of the first paper."""
