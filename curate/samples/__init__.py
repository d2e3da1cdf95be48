"""Slicing tracks into samples, cropping, augmenting and storing them."""
