"""Bounds on input, each far above real use, so that a hostile or mistaken file is refused quickly."""

RECORD = 32_000_000  # characters in one record, markup included
TEXT = 1_000_000  # characters in a title and abstract together
HEADER = 1_000_000  # characters in the header of a table
COLUMNS = 16_384  # as in Excel
NESTING = 256  # levels of JSON or BibTeX braces; libxml2 has the same bound for XML
EXPANSION = 500  # decompressed bytes for each compressed one...
EXPANSION_FREE = 16_000_000  # ...once there are this many
GZIP_BYTES = 100_000_000_000
WORKBOOK_BYTES = 1_000_000_000

TOO_LARGE = f"a record is over the limit of {RECORD:,} characters"
TOO_DEEP = f"nested deeper than the limit of {NESTING} levels"


def expansion_fault(compressed: int, expanded: int, most: int) -> str | None:
    """Why decompression must stop here, if it must."""
    if expanded > most:
        return f"decompresses to more than the limit of {most:,} bytes"
    if expanded > max(EXPANSION_FREE, EXPANSION * compressed):
        return f"decompresses to more than the limit of {EXPANSION} times its size"
    return None
