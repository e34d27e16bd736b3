"""Formats with one record a row: CSV, TSV and workbooks."""
