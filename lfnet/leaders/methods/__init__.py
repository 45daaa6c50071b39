"""Ways to choose leaders by their sum of squares: the heuristics, baselines and searches."""
