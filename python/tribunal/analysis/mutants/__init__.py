"""Finds the mutants of a Python function."""
