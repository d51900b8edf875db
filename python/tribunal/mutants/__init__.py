"""Runs mutants. `analysis/mutants` finds them."""
