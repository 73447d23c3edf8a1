"""A replay as a page, as a GIF, or in the terminal."""
