"""Test every pair for Granger causality, and complete the equations that a search proposes."""
