"""Frozen, balanced, leak-free versions."""
