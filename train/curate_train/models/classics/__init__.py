"""The recognisers of the literature, sized for ten small crops and a processor."""
