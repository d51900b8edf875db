"""Tribunal's Python side: it loads a user's function, calls it, and reads its source."""
