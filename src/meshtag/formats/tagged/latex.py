"""Text to and from the LaTeX of BibTeX's values."""

import re
from functools import cache
from typing import Any

_SPECIAL = {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",  # BibTeX counts even escaped braces
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    **{character: f"\\{character}" for character in "&%$#_"},
}
_SYMBOLS = {
    "textbackslash": "\\",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textquotesingle": "'",
    "textquotedbl": '"',
}
_STYLE = r"text(?:it|bf|sc|rm|sf|tt|sl|subscript|superscript)?|emph|math(?:rm|it|bf|sf)|it|bf|em|rm|sc|url"
_PIECE = re.compile(
    rf"\\(?P<escaped>[&%$#_{{}}])|\\(?:{_STYLE})(?![A-Za-z]) ?|(?P<space>\\[\\ ,;]|(?<=[\w.])~(?=\w))"
    r"|\\(?:[`'^\"~=.]|[bcdHkruv](?=[ {])) ?(?:\{\\?[A-Za-z]?\}|\\[ij]\b|[A-Za-z])"
    r"|\\(?P<name>[A-Za-z]+)(?:\{\})?|[{}]"
)
_POWER = re.compile(r"(?<=\d)(?:\$?\^|\\textsuperscript)(?=\{[-+\u2212]?\d|\d\$)")
_MATH = re.compile(r"(?<!\\)\$(?=[^$\s]{0,40}[\\^_])([^$]{1,80})(?<!\\)\$")


def escape(text: str) -> str:
    return text.translate(str.maketrans(_SPECIAL))


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()


def _plain(piece: re.Match[str]) -> str:
    if piece["escaped"] or piece["space"]:
        return piece["escaped"] or " "
    if piece["name"]:
        return _SYMBOLS.get(piece["name"]) or _command(f"\\{piece['name']}") or f"{piece['name']} "
    return "" if re.fullmatch(rf"[{{}}]|\\(?:{_STYLE}) ?", piece[0]) else _command(piece[0])


def _command(latex: str) -> str:
    try:
        return str(_converter().latex_to_text(latex))
    except (LookupError, ValueError, TypeError, AttributeError):  # a command without its arguments
        return ""


def unescape(value: str) -> str:
    """The text of a value.

    Exports are only partly LaTeX: to LaTeX a bare `%` would end the abstract, and a price would start a
    formula. So commands and accents are converted one by one, and all else stays.
    """
    value = _POWER.sub(lambda power: power[0].replace("^", "") + r"\textasciicircum{}", value)
    value = _MATH.sub(lambda math: re.sub(r"(?<!\\)[\^_]", "", math[1]), value) if "$" in value else value
    return _PIECE.sub(_plain, value)
