"""Review in FiftyOne. The only part of curate that imports it."""
