"""FiftyOne's process: its server, and its database kept as a mirror of the catalog. Only this imports FiftyOne."""
