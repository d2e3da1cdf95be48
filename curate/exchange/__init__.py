"""Versions out to other tools, and labels in from them."""
