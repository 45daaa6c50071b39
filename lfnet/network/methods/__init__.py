"""The second paper's algorithms and its baselines."""
