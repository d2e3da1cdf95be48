"""The project folder and its SQLite catalog: the truth about videos, tracks, samples and labels."""
