"""What frozen networks make of a sample, computed once and kept in the project's cache."""
