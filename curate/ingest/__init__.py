"""The pipeline from footage to labelled samples."""
