"""The whole loop on generated game footage."""
