"""Finds the mutants of a Python function, and runs them."""
