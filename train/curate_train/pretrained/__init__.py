"""Published networks, each turned from a weights file into a fast function of pixels."""
