"""Detecting and following people, and choosing the subject of a clip."""
