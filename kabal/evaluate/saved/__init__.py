"""An evaluation's folder: writing it safely, and reading it back."""
