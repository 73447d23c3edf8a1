"""Afterstates: the choices of a position, where each leads, and its features."""
