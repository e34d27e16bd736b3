"""The concepts that seeds may share, each as a block: around a heading, a drug class or a phrase."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, lru_cache
from math import ceil

from meshtag.mesh import CHECK_TAGS
from meshtag.search.blocks import Block
from meshtag.search.free_text import contains, natural_phrases, variants, without_redundant
from meshtag.search.mining import MinedPhrase, key_of, mine_acronyms, mine_phrases
from meshtag.search.seeds import SeedSet
from meshtag.search.text_index import Words, words_in
from meshtag.text.words import STOP_WORDS

NAME, ENTRY_TERM, NARROWER, MEMBER = "heading's name", "entry term", "narrower heading", "member of the class"
SEEDS, ACRONYM, TYPED = "seeds", "acronym", "asked for"

_LEVELS = 3  # how far above a seed's heading a concept may stand
_LEAST_SHARE = 0.4  # of the seeds, for a concept
_MOST_CANDIDATES = 40  # of each kind
_MOST_ENTRY_TERMS, _MOST_NARROWER, _MOST_MEMBERS = 12, 20, 45  # beside those that seeds have
_MOST_EXPLODED = 400  # headings, for the names below one to be used
_GENERAL = 0.025  # of indexed records
_NAMED_GROWTH = 4  # how much more than a phrase its heading may find, with all its terms
_OPPOSITE = ("anti", "non")
_NEOPLASMS = ("cancer", "carcinoma", "tumor")  # what authors write instead
_RARE = 0.0006  # a phrase that this share of records has costs next to nothing


class ConceptBuilder:
    def __init__(self, seeds: SeedSet) -> None:
        self.seeds, self.thesaurus = seeds, seeds.thesaurus
        self.background = seeds.thesaurus.background
        self.phrases = mine_phrases(seeds.seeds, self.background)
        self._acronyms = mine_acronyms(seeds.seeds)
        self._variants = lru_cache(None)(lambda words: variants(words, self.background))
        self._names = lru_cache(None)(self._read_names)
        self.of_name = lru_cache(None)(self._of_name)
        self.of_heading = lru_cache(None)(self._of_heading)

    @cached_property
    def topics(self) -> dict[str, set[int]]:
        """The seeds of each assigned or suggested heading but check tags; the commonest first."""
        found = defaultdict(set)
        for number, seed in enumerate(self.seeds.seeds):
            for heading in (*seed.headings, *seed.further):
                if not self.thesaurus.is_check_tag(heading.ui):
                    found[heading.ui].add(number)
        return dict(sorted(found.items(), key=lambda item: (-len(item[1]), item[0])))

    def candidates(self) -> list[Block]:
        """A block for each heading and phrase that a good part of the seeds has."""
        phrases = [p for p in self.phrases if p.seed_share >= _LEAST_SHARE and p.title_share >= 0.15]
        phrases = [phrase for phrase in phrases if not any(_is_fragment(phrase, other) for other in phrases)]
        phrases.sort(key=lambda phrase: -phrase.seed_share - phrase.title_share)
        blocks = [
            *map(self.of_heading, self._shared_headings()),
            *map(self.of_phrase, phrases[:_MOST_CANDIDATES]),
        ]
        return [self._written_out(self.enriched(block)) for block in blocks]

    def _written_out(self, block: Block) -> Block:
        """Named by its long form, if its name is an acronym that the seeds define."""
        key = key_of(words_in(block.name))
        long = next((long for short, long in self._acronyms if key_of(short) == key), None)
        if not long or block.headings:
            return block
        # "TTFields" is taken to stand for "treating fields", though the seeds have a word before that.
        alike = [phrase for phrase in self.phrases if phrase.key[-len(long) :] == key_of(long)]
        usual = [phrase.forms[0] for phrase in alike if phrase.seed_share >= 0.8 * alike[0].seed_share]
        fullest: Words = max([long, *usual], key=len)
        return replace(block, name=" ".join(fullest))

    def _shared_headings(self) -> list[str]:
        """Headings at the levels that the seeds suggest: their own, and those that unite several of them."""
        thesaurus = self.thesaurus
        seeds: dict[str, set[int]] = defaultdict(set)
        routes: dict[str, set[str]] = defaultdict(set)  # the headings just below by which seeds reach one
        for ui, having in self.topics.items():
            seeds[ui] |= having
            level = {ui}
            for _ in range(_LEVELS):
                steps = {(below, above) for below in level for above in thesaurus.parents(below)}
                for below, above in steps | {(ui, action) for action in thesaurus.actions(ui)}:
                    seeds[above] |= having
                    routes[above].add(below)
                level = {above for _, above in steps}
        least = ceil(_LEAST_SHARE * len(self.seeds))
        shared = [
            ui
            for ui, having in seeds.items()
            if len(having) >= least and (ui in self.topics or len(routes[ui]) > 1)
            if not thesaurus.is_check_tag(ui)
            if 2 * len(self.topics.get(ui, ())) >= least or not self._is_too_general(ui)
        ]
        shared = [
            ui
            for ui in shared
            if not any(seeds[ui] == seeds[below] for below in routes[ui] if below in thesaurus.exploded(ui))
        ]
        shared.sort(key=lambda ui: (thesaurus.share(ui) ** 0.2 / len(seeds[ui]), ui))
        return shared[:_MOST_CANDIDATES]

    def _is_too_general(self, ui: str) -> bool:
        """Nobody searches for Demography or Therapeutics, but a whole class of diseases can be a topic."""
        thesaurus = self.thesaurus
        is_disease = any(p.startswith(("C", "F03")) and p[:3] != "C23" for p in thesaurus.positions(ui))
        return thesaurus.is_circumstance(ui) or (not is_disease and thesaurus.share(ui) > _GENERAL)

    def _read_names(self, ui: str) -> list[Words]:
        """A heading's name and entry terms, but for those that mostly mean something else."""
        terms = self.thesaurus.terms(ui)
        limit = 3 * self.thesaurus.share(ui) + _RARE
        own = list(natural_phrases(terms[0]))
        limit = max([limit, *(1.5 * self.background.share(words) for words in own)])
        own += [(*words[:-1], word) for words in own if words[-1] == "neoplasms" for word in _NEOPLASMS]
        others = (words for term in terms[1:] for words in natural_phrases(term))
        return own + [words for words in others if self.background.share(words) <= limit]

    def _in_seeds(self, words: Words) -> bool:
        return any(len(self.seeds.positions(phrase)) for phrase in self._variants(words))

    def _is_known(self, words: Words) -> bool:
        return all(self.background.completions(word) for word in words)

    def _best(self, names: Iterable[Words], most: int) -> list[Words]:
        """All that the seeds use, and the commonest of the others."""
        distinct = list({key_of(words): words for words in names}.values())
        used = list(filter(self._in_seeds, distinct))
        others = [words for words in distinct if words not in used]
        others.sort(
            key=lambda words: (not self._is_known(words), len(words) > 1, -self.background.share(words))
        )
        return used + others[:most]

    def _spelt(self, names: Iterable[Words], origin: str) -> dict[Words, str]:
        return {phrase: origin for words in names for phrase in self._variants(words)}

    def _of_name(self, ui: str) -> Block:
        """A heading with just its name, and the entry terms that the seeds use."""
        names = self._names(ui)
        phrases = self._spelt(filter(self._in_seeds, names[1:]), ENTRY_TERM) | self._spelt(names[:1], NAME)
        return Block(self.seeds, self.thesaurus.name(ui), (ui,), _pruned(phrases))

    def _of_heading(self, ui: str, whole_class: bool = False) -> Block:
        """A heading with its entry terms and narrower headings, and a class with its drugs."""
        thesaurus = self.thesaurus
        members = thesaurus.members(ui)
        present = [member for member in members if self._is_present(member)]
        if len(present) < 2 and not whole_class:  # one drug does not stand for its class
            members = present = []
        below = sorted(thesaurus.exploded(ui) - {ui})
        if len(below) > _MOST_EXPLODED:
            below = [narrower for narrower in below if narrower in self.topics]
        names = self._names(ui)
        entry_terms = [words for words in names[1:] if self._is_known(words) or self._in_seeds(words)]
        phrases = self._spelt(names[:1], NAME)
        for origin, more in [
            (ENTRY_TERM, self._best(entry_terms, _MOST_ENTRY_TERMS)),
            (MEMBER, self._best(self._names_below(members), _MOST_MEMBERS)),
            (NARROWER, self._best(self._names_below(below), _MOST_NARROWER)),
        ]:
            phrases |= {p: o for p, o in self._spelt(more, origin).items() if p not in phrases}
        return Block(self.seeds, thesaurus.name(ui), (ui, *present), _pruned(phrases))

    def _is_present(self, ui: str) -> bool:
        if ui in self.topics:
            return True
        name = natural_phrases(self.thesaurus.name(ui))
        return bool(name) and len(self.seeds.positions(name[0])) > 1

    def _names_below(self, uis: Iterable[str]) -> Iterable[Words]:
        for ui in uis:
            for words in natural_phrases(self.thesaurus.name(ui)):
                limit = 6 * self.thesaurus.share(ui) + 3 * _RARE
                if self.background.share(words) <= limit and self._is_in_use(ui, words):
                    yield words
            if ui in self.topics:
                yield from filter(self._in_seeds, self._names(ui)[1:])

    def _is_in_use(self, ui: str, words: Words) -> bool:
        """Most supplementary concepts of a class are laboratory codes, or drugs that came to nothing."""
        if self.thesaurus.is_descriptor(ui):
            return len(words) < 3 or self._is_known(words)
        is_generic_name = len(words) == 1 and words[0].isalpha() and len(words[0]) > 6
        return is_generic_name or self._in_seeds(words)

    def of_phrase(self, phrase: MinedPhrase) -> Block:
        return self.of_words(phrase.forms, SEEDS)

    def of_words(self, forms: tuple[Words, ...], origin: str) -> Block:
        """A phrase, with the seeds' heading that it names, and those of several seeds whose names hold it."""
        block = Block(self.seeds, " ".join(forms[0]), (), _pruned(self._spelt(forms, origin)))
        key, limit = key_of(forms[0]), 2 * block.share + 3 * _RARE
        holding = self._topic_keys.get(key[0], {})
        for ui in [ui for ui, names in holding.items() if key in names]:
            whole = self.of_heading(ui)
            is_whole = whole.share <= _NAMED_GROWTH * limit and not block.headings
            block = whole | block if is_whole else block | self.of_name(ui)
        for ui, names in holding.items():
            is_shared = len(self.topics.get(ui, ())) >= min(2, len(self.seeds) / 3)
            is_new = is_shared and ui not in block.headings and not block.is_circumstance
            if is_new and any(contains(name, key) for name in names) and self.of_name(ui).share <= limit:
                block |= self.of_name(ui)
        return block

    @cached_property
    def _topic_keys(self) -> dict[str, dict[str, list[Words]]]:
        """For each word, the names that have it, of the seeds' headings and of the check tags."""
        found: dict[str, dict[str, list[Words]]] = defaultdict(lambda: defaultdict(list))
        topics = [ui for ui, having in self.topics.items() if 50 * len(having) >= len(self.seeds)]
        for ui in [*topics, *filter(self.thesaurus.is_descriptor, CHECK_TAGS)]:
            for key in dict.fromkeys(map(key_of, self._names(ui))):
                for word in set(key):
                    found[word][ui].append(key)
        return found

    def enriched(self, block: Block) -> Block:
        """With what the seeds call the same thing: acronyms, shorter phrases and words of the same root."""
        limit = 0.5 * block.share + _RARE
        own = [tuple(key_of((word.rstrip("*"),))[0] for word in phrase) for phrase in block.phrases]
        named = [key for key, origin in zip(own, block.phrases.values(), strict=True) if origin != NARROWER]
        parts = {part for name in named for part in _shortened(name)}
        roots = [name[0] for name in named if len(name) == 1 and len(name[0]) > 6]
        added: dict[Words, str] = {}
        for phrase in self.phrases:
            is_cheap = phrase.general_share <= limit and phrase.seed_share * len(self.seeds) > 1.5
            if is_cheap and (phrase.key in parts or _shares_root(phrase.key, roots)):
                other = Block(self.seeds, "", (), self._spelt(phrase.forms, SEEDS))
                added |= other.phrases if other.inside(block) < 1 else {}
        phrases = _pruned(block.phrases | {p: o for p, o in added.items() if p not in block.phrases})
        for (short, long), count in self._acronyms.items():
            least = len(long) / 2 if count > 1 else len(long) - (len(long) > 2)
            is_named = any(len(p) >= least and contains(long, p) for p in phrases)
            if (is_named or (len(long) > 1 and key_of(long) in parts)) and self._is_safe(short, limit):
                phrases = dict.fromkeys(self._acronym_forms(short), ACRONYM) | phrases
            elif self.background.share(long) <= limit:
                rests = [p[1:] for p in phrases if contains(short, p[:1])]
                written_out = [(*long, *rest) for rest in rests if rest]
                phrases = (
                    dict.fromkeys(written_out, SEEDS) | self._spelt([long] * (() in rests), SEEDS) | phrases
                )
        block = Block(self.seeds, block.name, block.headings, _pruned(block.phrases | phrases))
        return block if block.headings else self._with_heading(block)

    def _with_heading(self, block: Block) -> Block:
        """With a heading that most of its seeds have and whose name is like its words, if there is one."""
        roots = {word[:6] for phrase in block.phrases for word in phrase if len(word) > 5}
        seeds = set(block.by_text.nonzero()[0].tolist())
        for ui, having in self.topics.items():
            if len(having) < 0.6 * len(seeds):
                break
            words = [word for word in words_in(self.thesaurus.name(ui)) if word not in STOP_WORDS]
            if (
                2 * sum(word[:6] in roots for word in words) > len(words)
                and len(having & seeds) >= 0.6 * len(having | seeds)
                and self.thesaurus.share(ui) <= 2 * block.share + 5 * _RARE
            ):
                named = self.of_name(ui)
                is_broader = any(contains(words_in(block.name), phrase) for phrase in named.phrases)
                block = replace(block | named, name=named.name if is_broader else block.name)
        return block

    def _is_safe(self, short: Words, limit: float) -> bool:
        """Two letters, or a common word, would mean other things in most papers."""
        word = short[0].removesuffix("s")
        return len(word) > 2 and word not in STOP_WORDS and self.background.share((word,)) <= limit

    def _acronym_forms(self, short: Words) -> list[Words]:
        word = short[0].removesuffix("s")
        return [short, *((form,) for form in (word, word + "s") if len(self.seeds.positions((form,))))]


def _pruned(phrases: dict[Words, str]) -> dict[Words, str]:
    return {phrase: phrases[phrase] for phrase in without_redundant(phrases)}


def _is_fragment(phrase: MinedPhrase, longer: MinedPhrase) -> bool:
    """Whether the seeds use a phrase only inside a longer one: "blind" in "double blind"."""
    is_as_common = longer.seed_share >= phrase.seed_share and longer.title_share >= 0.85 * phrase.title_share
    return is_as_common and len(longer.key) > len(phrase.key) and contains(longer.key, phrase.key)


def _shortened(name: Words) -> list[Words]:
    """A name without its first or last word, as "antipsychotic" is of "antipsychotic agent"."""
    return [name[:-1], *([name[1:]] if name[1:] and len(name[1]) > (2 if name[2:] else 7) else [])]


def _shares_root(key: Words, roots: list[str]) -> bool:
    """Whether a word holds a one-word name, or lies in one: "osteochondral" and "chondral"."""
    word = key[0]
    alike = (root for root in roots if root.startswith(_OPPOSITE) == word.startswith(_OPPOSITE))
    return len(key) == 1 and len(word) > 6 and any(root[:-1] in word or word[:-1] in root for root in alike)
