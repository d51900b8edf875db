"""Reads types from annotations, stubs and docstrings, for `tribunal.analysis.interface`."""
