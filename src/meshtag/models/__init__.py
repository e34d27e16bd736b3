"""Methods that score descriptors for citations, and their storage."""
