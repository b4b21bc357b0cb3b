"""Simulate empirical processes and their limits."""
