"""Why a seed narrowly misses some terms, and which terms would find it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from meshtag.search import strategy
from meshtag.search.concepts import ConceptBuilder
from meshtag.search.free_text import variants
from meshtag.search.matching import Matcher
from meshtag.search.mining import key_of, phrases_in
from meshtag.search.seeds import Seed
from meshtag.search.strategy import FreeText, Leaf, Node, Proximity, SubjectTerm, Substance, leaves
from meshtag.search.syntax.writing import Syntax, spelt
from meshtag.search.text_index import Words, shared_start, words_in

_MOST = 3  # reasons, and remedies of each kind
_LOOKED_AT = 200  # terms of a block
_NAMED_IN_TEXT = 20  # headings of a block, whose names are sought in a seed's text


class Adviser:
    def __init__(self, matcher: Matcher, syntax: Syntax) -> None:
        self._names, self._seeds, self._syntax = matcher.names, matcher.seeds, syntax
        self._thesaurus = matcher.thesaurus
        self._descriptors: dict[str, str | None] = {}

    @cached_property
    def _builder(self) -> ConceptBuilder:
        return ConceptBuilder(self._seeds)

    def advise(self, number: int, terms: Sequence[Leaf]) -> tuple[list[str], list[str]]:
        """Reasons and remedies, for a seed that matches none of these terms."""
        seed, terms = self._seeds.seeds[number], terms[:_LOOKED_AT]
        subjects = [(term, ui) for term in terms if isinstance(term, SubjectTerm) and (ui := self._ui(term))]
        texts = [term for term in terms if isinstance(term, FreeText)]
        if not any(isinstance(term, SubjectTerm | Substance | FreeText | Proximity) for term in terms):
            return [], []
        near = [*self._near_headings(seed, subjects), *self._near_words(seed, texts)]
        near += self._headings_as_words(number, subjects)
        near += [
            (f"it has the words of {term.source}, but not so near each other", None)
            for term in terms
            if isinstance(term, Proximity) and all(self._has_any(number, part) for part in term.operands)
        ]
        reasons = list(dict.fromkeys(reason for reason, _ in near))[:_MOST]
        if subjects and not seed.is_indexed:
            reasons.append("it has no MeSH, and none of these headings is suggested for it")
        if texts and not seed.abstract:
            reasons.append("its record has no abstract")
        remedies = [remedy for _, remedy in near if remedy is not None][:_MOST]
        known = [ui for _, ui in subjects] + [ui for term in texts if (ui := self._named_by(term.words))]
        remedies += self._own_terms(number, known, only_related=bool(remedies))
        return reasons, list(dict.fromkeys(map(self._syntax.write, remedies)))

    def _ui(self, term: SubjectTerm) -> str | None:
        if term.name not in self._descriptors:
            self._descriptors[term.name] = self._names.subject(term)[0]
        return self._descriptors[term.name]

    def _named_by(self, words: Words) -> str | None:
        text = " ".join(words).rstrip("*")
        return self._thesaurus.descriptor(text) or self._thesaurus.descriptor(text + "s")

    def _has_any(self, number: int, node: Node) -> bool:
        phrases = [leaf.words for leaf in leaves(node) if isinstance(leaf, FreeText)]
        return bool(self._seeds.with_phrases(phrases)[number])

    def _heading(self, ui: str) -> Node:
        name = self._thesaurus.name(ui)
        return SubjectTerm(name) if self._thesaurus.is_descriptor(ui) else Substance(name)

    def _near_headings(
        self, seed: Seed, subjects: list[tuple[SubjectTerm, str]]
    ) -> Iterator[tuple[str, Node | None]]:
        thesaurus = self._thesaurus
        for term, ui in subjects:
            for heading in seed.headings:
                has = f'it has "{thesaurus.name(heading.ui)}"' + " (suggested)" * heading.suggested
                if heading.ui in thesaurus.exploded(ui):
                    if heading.ui != ui and not term.explode:
                        why = f"which is below {term.source}, but that is not exploded"
                    elif term.major and not heading.major:
                        why = "but not as a major topic"
                    else:
                        why = "but not with that qualifier"
                    yield f"{has}, {why}", self._heading(ui)
                elif ui in thesaurus.actions(heading.ui):
                    yield (
                        f"{has}, a drug of the class {term.source}, but not below it",
                        self._heading(heading.ui),
                    )
                elif heading.ui in thesaurus.parents(ui):
                    yield f"{has}, which is broader than {term.source}", self._heading(heading.ui)

    def _headings_as_words(
        self, number: int, subjects: list[tuple[SubjectTerm, str]]
    ) -> Iterator[tuple[str, Node]]:
        for term, ui in subjects[:_NAMED_IN_TEXT]:
            phrases = self._builder.of_name(ui).phrases
            if used := next((words for words in phrases if self._seeds.with_phrases([words])[number]), None):
                yield f"its text names {term.source}", FreeText(used)

    def _near_words(self, seed: Seed, texts: list[FreeText]) -> Iterator[tuple[str, Node | None]]:
        unexplained = list(texts)
        for field, text in ((strategy.TITLE, seed.title), (strategy.ABSTRACT, seed.abstract)):
            words = words_in(text[:10_000])
            keys = key_of(words)
            for term in list(unexplained):
                wanted = key_of(tuple(word.rstrip("*") for word in term.words))
                starts = (n for n in range(len(keys) - len(wanted) + 1) if keys[n][:4] == wanted[0][:4])
                for start in starts:
                    found = words[start : start + len(wanted)]
                    if all(map(_is_alike, keys[start:], wanted)) and "".join(found).isascii():
                        why = "another form of" if field in term.fields else "outside the fields of"
                        yield f'its {field} has "{spelt(found)}", {why} {term.source}', self._text(found)
                        unexplained.remove(term)
                        break

    def _text(self, words: Words) -> Node:
        return FreeText(variants(words, self._thesaurus.background)[0])

    def _own_terms(self, number: int, known: list[str], only_related: bool) -> list[Node]:
        """The seed's heading that is nearest to the block's, and the words by which the seed names it."""
        seed, thesaurus = self._seeds.seeds[number], self._thesaurus
        positions = [position for ui in known for position in thesaurus.positions(ui)]
        classes = {action for ui in known for action in (ui, *thesaurus.actions(ui))}

        def nearness(ui: str) -> float:
            own = [p for each in (ui, *thesaurus.parents(ui)) for p in thesaurus.positions(each)]
            shared = max((len(shared_start([p, q])) for p in own for q in positions), default=0)
            return max(
                8 * bool(classes.intersection(thesaurus.actions(ui))), shared - shared % 4 * (shared > 3)
            )

        def merit(ui: str) -> tuple[float, ...]:
            in_title = self._builder.of_name(ui).mentions[number, 0] > 0
            return nearness(ui) + 2 * in_title, not thesaurus.is_circumstance(ui), -thesaurus.share(ui)

        topics = [heading.ui for heading in seed.headings if not thesaurus.is_check_tag(heading.ui)]
        if not topics:
            rarest = min(phrases_in(seed.title[:300], 2), key=thesaurus.background.share, default=None)
            return [] if rarest is None or only_related else [FreeText(rarest)]
        best = max(topics, key=merit)
        if only_related and nearness(best) < 4:
            return []
        phrases = [p for p in self._builder.of_name(best).phrases if self._seeds.with_phrases([p])[number]]
        return [self._heading(best), *map(FreeText, phrases[:1])]


def _is_alike(word: str, other: str) -> bool:
    """Whether two plain words differ only in a short ending."""
    shared = len(shared_start([word, other]))
    return word == other or (shared >= 5 and shared >= min(len(word), len(other)) - 2)
