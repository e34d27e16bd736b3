"""Counting records by MeSH category: the roll-up, estimates with intervals, and reports."""
