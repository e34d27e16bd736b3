"""Formats whose records are lists of tagged values: RIS, MEDLINE text, BibTeX and their relatives."""
