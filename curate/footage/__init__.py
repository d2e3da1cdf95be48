"""Finding and decoding footage, and what is in the picture before any person: shots, bars, copies."""
