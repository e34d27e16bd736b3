"""What the terminal table and the HTML report both say."""

_WARNINGS = {
    "not-english": "the text is not in English",
    "out-of-scope": "the text seems not to be biomedical",
    "too-short": "the text is too short to index well",
}


def explained_warning(code: str) -> str:
    return f"{code} ({_WARNINGS[code]})" if code in _WARNINGS else code
