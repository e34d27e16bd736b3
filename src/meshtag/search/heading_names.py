"""The headings that a strategy names, and what is wrong with those that MeSH does not have."""

from functools import cached_property

from meshtag.mesh.names import fold
from meshtag.search.qualifiers import qualifiers_named
from meshtag.search.seeds import SeedSet
from meshtag.search.strategy import SubjectTerm
from meshtag.search.text_index import Words, words_in

_MOST_LOOKED_UP = 40  # unknown names for which near spellings are sought


class HeadingNames:
    """Each look-up adds what it finds amiss to `problems`, which the caller takes away."""

    def __init__(self, seeds: SeedSet) -> None:
        self._seeds, self._thesaurus = seeds, seeds.thesaurus
        year = seeds.thesaurus.vocabulary.year
        self._mesh = f"MeSH {year}" if year else "MeSH"
        self._looked_up = 0
        self.problems: list[str] = []

    def subject(self, term: SubjectTerm) -> tuple[str | None, tuple[str, ...]]:
        """The descriptor and qualifiers of a term. PubMed writes a qualifier after a slash in the name."""
        name, qualifiers = term.name, term.qualifiers
        before, _, after = name.rpartition("/")
        resolve = self._thesaurus.descriptor
        if before and not resolve(name) and (qualifiers_named(after, False) or resolve(before)):
            name, qualifiers = before.strip(), (after.strip(),)
        ui = self.descriptor(name)
        if ui is not None and qualifiers:
            vocabulary = self._thesaurus.vocabulary
            allowed = vocabulary[vocabulary.numbers[ui]].allowable_qualifiers
            for qualifier in sorted({each for text in qualifiers for each in qualifiers_named(text, False)}):
                if qualifier not in allowed and not term.explode:
                    self.problems.append(f'"{name}" does not take the qualifier "{qualifier}"')
        return ui, qualifiers

    def descriptor(self, name: str) -> str | None:
        thesaurus = self._thesaurus
        former = self._former.get(fold(name))
        ui = thesaurus.descriptor(name) or self._by_words.get(words_in(name))
        ui = ui or (former if former and thesaurus.is_descriptor(former) else None)
        if ui is None:
            self.problems.append(f'"{name}" is not a heading of {self._mesh}{self._advice(name, former)}')
        elif words_in(current := thesaurus.name(ui)) != words_in(name) and name.upper() != ui:
            kind = (
                "retired, and now named" if former else "not a heading, but an entry term or former name of"
            )
            self.problems.append(f'"{name}" is {kind} "{current}", which was searched in its place')
        elif former == ui and fold(current) == fold(name):
            self.problems.append(f'"{name}" has been renamed or retired since {self._mesh}')
        return ui

    def substances(self, name: str) -> list[str]:
        """PubMed's [nm] holds the chemicals among a record's descriptors too."""
        thesaurus, words = self._thesaurus, words_in(name)
        found = [ui for ui in self._seeds.having if words_in(thesaurus.name(ui)) == words]
        found += filter(None, [thesaurus.supplementary(name), thesaurus.descriptor(name)])
        if not found and len(thesaurus.vocabulary.supplementary):
            self.problems.append(f'"{name}" is not the name of a supplementary concept of {self._mesh}')
        return found

    def _advice(self, name: str, former: str | None) -> str:
        from rapidfuzz import distance, process

        if former:
            return ": it is retired"
        if self._thesaurus.supplementary(name):
            return ", but a supplementary concept: search it with [nm] or .nm."
        self._looked_up += 1
        if self._looked_up > _MOST_LOOKED_UP:
            return ""
        sought, scorer = " ".join(words_in(name[:200])), distance.OSA.normalized_similarity
        near = process.extractOne(sought, list(self._terms), scorer=scorer, score_cutoff=0.72)
        if near is None:
            return ": it is misspelt, retired or newer"
        return f'; did you mean "{self._thesaurus.name(self._terms[near[0]])}"?'

    @cached_property
    def _former(self) -> dict[str, str]:
        return {fold(name): ui for name, ui in self._thesaurus.background.tables.former_names.items()}

    @cached_property
    def _by_words(self) -> dict[Words, str]:
        """Databases ignore the punctuation in a name."""
        vocabulary = self._thesaurus.vocabulary
        return dict(zip(map(words_in, vocabulary.names), vocabulary.uis, strict=True))

    @cached_property
    def _terms(self) -> dict[str, str]:
        entry_terms = {term.lower(): d.ui for d in self._thesaurus.vocabulary for term in d.entry_terms}
        return {" ".join(words): ui for words, ui in self._by_words.items()} | entry_terms
