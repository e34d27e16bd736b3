"""MARC 21 as the text of MarcEdit and MARCMaker: `=245  10$aTitle`."""

import re
import unicodedata
from collections.abc import Iterator

from meshtag.citation import Citation
from meshtag.formats.catalogue import marc8
from meshtag.formats.catalogue.marc_editing import MarcEditor
from meshtag.formats.catalogue.marc_record import DELIMITER, MarcField, citation_in, is_control, stored_as
from meshtag.formats.output import Output
from meshtag.formats.record import Found, Results, original_in, with_surroundings
from meshtag.formats.source import InputFile

_LINE = re.compile(r"^=(\w{3})[ \xa0\t]{1,2}", re.MULTILINE | re.ASCII)
_RESERVED = {"$": "{dollar}", "\\": "{bsol}", "{": "{lcub}", "}": "{rcub}"}
# MARCMaker's names for the characters of MARC-8, in the order of their codes from A1 and from E0.
_LETTERS = (
    "Lstrok Ostrok Dstrok THORN AElig OElig softsign middot flat reg plusmn Ohorn Uhorn mlrhring - mllhring "
    "lstrok ostrok dstrok thorn aelig oelig hardsign inodot pound eth - ohorn uhorn - - deg scriptl phono "
    "copy sharp iquest iexcl"
)
_ACCENTS = (
    "hooka grave acute circ tilde macr breve dot uml caron ring llig rlig rcommaa dblac candra cedil ogon "
    "dotb dbldotb ringb dblunder under commab rcedil breveb ldbltil rdbltil - - commaa"
)
_CODES = {
    name: bytes([code])
    for first, names in ((0xA1, _LETTERS), (0xE0, _ACCENTS))
    for code, name in enumerate(names.split(), first)
}
_NAMED = {name[1:-1]: character for character, name in _RESERVED.items()}
_MNEMONIC = re.compile(
    rf"((?:\{{(?:{'|'.join(_ACCENTS.split())})\}}){{0,4}})(?:\{{(\w+)\}}|(?<=\}})(.))", re.ASCII
)
_ESCAPES = str.maketrans({**_RESERVED, DELIMITER: "$", "\n": " ", "\r": " "})


def _character(found: re.Match[str]) -> str:
    accents, name, letter = found.groups()
    if name in _NAMED:
        letter = _NAMED[name]
    elif name in _CODES:
        letter = marc8.decode(_CODES[name])
    elif name:  # MarcEdit also has names such as {eacute} for a letter with its accent
        if name[1:] not in _ACCENTS.split():
            return found[0]
        accents, letter = f"{{{name[1:]}}}", name[0]
    marks = (marc8.decode(_CODES[accent] + b" ")[1:] for accent in re.findall(r"\w+", accents))
    return unicodedata.normalize("NFC", letter + "".join(marks))


def _unescaped(text: str) -> str:
    return _MNEMONIC.sub(_character, text) if "{" in text else text


def _field(line: str) -> MarcField:
    found = _LINE.match(line)
    assert found
    tag, data = found[1], line[found.end() :].replace("\n", " ")
    if is_control(tag) or tag == "LDR":
        return MarcField(tag, _unescaped(data.replace("\\", " ")), line)
    indicators, _, subfields = data.partition("$")
    data = re.sub(r"[\\#\xa0]", " ", f"{indicators:2.2}") + f"${subfields}".replace("$", DELIMITER)
    return MarcField(tag, _unescaped(data), line)


def _lines(text: str) -> list[str]:
    """Each field's line, with any that continue it."""
    return re.split(r"\n(?==\w{3}[ \xa0\t])", text, flags=re.ASCII)


def _parts(source: InputFile) -> Iterator[tuple[int, Citation] | str]:
    def record() -> tuple[int, Citation]:
        text = "\n".join(lines)
        leader, *fields = map(_field, _lines(text))
        return start, citation_in(fields, stored_as("mrk", leader.data, fields, text), source)

    lines: list[str] = []
    start = size = 0
    is_stray = False
    for number, line in source.lines():
        if line.startswith(("=LDR", "=000")) and _LINE.match(line):
            if lines:
                yield record()
            lines, start, size, is_stray = [line], number, 0, False
        elif lines and line.strip():
            lines.append(line)
            source.check_size(size := size + len(line), start)
        elif _LINE.match(line) and not is_stray:
            source.skip("these fields have no =LDR line above them", number)
            is_stray = True
        elif line.strip() and not is_stray:
            yield line
    if lines:
        yield record()


def read(source: InputFile) -> Found:
    return with_surroundings(_parts(source))


def _line(field: MarcField) -> str:
    if is_control(field.tag):
        return f"={field.tag}  " + field.data.translate(_ESCAPES).replace(" ", "\\")
    text = field.data[2:].translate(_ESCAPES)
    return (
        f"={field.tag}  " + field.data[:2].replace(" ", "\\") + re.sub(r"(\$8[\d.]+)\{bsol\}", r"\1\\", text)
    )


def write(results: Results, output: Output) -> None:
    editor = MarcEditor(output)
    for citation, headings in results:
        if original := original_in("mrk", citation):
            first, *stored = _lines(original.text)
            _, fields = editor.record(citation, headings, stored)
            top = [*original.before, first]
        else:
            leader, fields = editor.record(citation, headings)
            top = [f"=LDR  {leader[:9]:9}a{leader[10:]:14}"]
        lines = [*top, *(field.stored or _line(field) for field in fields), ""]
        output.write("".join(f"{line}\n" for line in lines).replace("\n", "\r\n").encode())
