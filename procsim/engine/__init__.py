"""Runs experiments: tiles, blocks, threads, devices, precision and progress."""
