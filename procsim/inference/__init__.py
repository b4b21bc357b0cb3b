"""Null tables, built on the engine."""
