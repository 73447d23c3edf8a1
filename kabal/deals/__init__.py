"""Sets of deals: numbered, freshly shuffled, or read from a file."""
