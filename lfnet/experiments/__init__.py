"""Monte Carlo experiments from YAML specs."""
