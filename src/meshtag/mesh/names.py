"""The forms in which names and identifiers are compared."""


def fold(name: str) -> str:
    """The form in which names are compared."""
    return " ".join(name.casefold().split())


def code_in(text: str) -> str:
    """A UI or tree number in capitals, given alone, after `mesh:`, or as the end of a URI or web address."""
    return text.strip().strip(" <>").rpartition("/")[2].rpartition("=")[2].upper().removeprefix("MESH:")
