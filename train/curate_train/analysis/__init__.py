"""What a run's predictions say. Only `explaining` loads a network."""
