"""Drafts, checks and grids for people to read: as plain text, HTML and a workbook."""
