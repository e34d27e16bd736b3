"""The records of a file in the order of review: filtering, searching and sorting them in SQL."""

import re
import unicodedata
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from meshtag.citation import Citation

LARGEST = 2**63 - 1  # SQLite's
Number = Annotated[int, Field(ge=0, le=LARGEST)]

# Records that are not scored yet come last.
_SORT_KEYS = {"certainty": ["coalesce(certainty, 2)", "id"], "title": ["folded_title", "id"], "file": ["id"]}


def folded(text: str) -> str:
    """The words of a text in lower case, without accents or punctuation."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return " ".join(re.findall(r"\w+", bare))


def search_columns(citation: Citation) -> dict[str, str | None]:
    title = citation.title[:1000] or citation.abstract[:200]
    return {"source_id": citation.id, "folded_title": folded(title), "folded_id": folded(citation.id or "")}


class QueueQuery(BaseModel):
    file: Number
    order: Literal["certainty", "file", "title"] = "certainty"
    finished: bool | None = None
    include: list[Number] = Field([], max_length=200, description="Records that `finished` does not hide")
    q: str = Field("", max_length=200, description="Words or parts of words of the title or id")
    after: Number | None = Field(None, description="Only the records that come after this one")
    before: Number | None = Field(None, description="Only those before this one, the nearest first")
    offset: Number = 0
    limit: int = Field(100, ge=1, le=1000)

    def where(self) -> tuple[str, list[object]]:
        """The condition on the table `reviews`, and its values."""
        conditions = ["file = ?"]
        values: list[object] = [self.file]
        if self.finished is not None:
            conditions.append(f"((status = 'finished') = ? OR id IN ({', '.join('?' * len(self.include))}))")
            values += [self.finished, *self.include]
        for word in folded(self.q).split():
            conditions.append("(instr(folded_title, ?) OR instr(folded_id, ?))")
            values += [word, word]
        key = ", ".join(_SORT_KEYS[self.order])
        for sign, record in ((">", self.after), ("<", self.before)):
            if record is not None:
                conditions.append(f"({key}) {sign} (SELECT {key} FROM reviews WHERE id = ?)")
                values.append(record)
        return " AND ".join(conditions), values

    def order_by(self) -> str:
        return ", ".join(key if self.before is None else f"{key} DESC" for key in _SORT_KEYS[self.order])
