"""From seeds to a draft."""

from collections.abc import Sequence

import numpy as np

from meshtag.arrays import Array
from meshtag.errors import MeshtagError
from meshtag.search.blocks import Block
from meshtag.search.choices import Choices
from meshtag.search.concepts import MEMBER, ConceptBuilder
from meshtag.search.coverage import covering
from meshtag.search.draft import Draft, SearchConcept, SearchTerm
from meshtag.search.free_text import without_redundant
from meshtag.search.misfits import misfits
from meshtag.search.seeds import SeedSet
from meshtag.search.selection import Selector, distinct, same_concept
from meshtag.search.syntax.writing import spelt

_MOST_OPTIONAL, _MAJORITY = 8, 0.5
_ALTERNATIVES = 50  # of the seeds' own headings, to widen a concept with
_NAMED = 20  # seeds in one warning


def draft_search(seeds: SeedSet, wanted: Sequence[str] = (), unwanted: Sequence[str] = ()) -> Draft:
    """The `wanted` concepts are required beside those that the seeds suggest; the `unwanted` are left out."""
    if not seeds.having:
        raise MeshtagError(
            "no search can be drafted: no seed has headings, or text from which to suggest any"
        )
    builder = ConceptBuilder(seeds)
    choices = Choices(builder, wanted, unwanted)
    everything = np.ones(len(seeds), bool)
    candidates = builder.candidates()
    strays = misfits(seeds, Selector(candidates, [], everything).leading_topics())
    alternatives = [builder.of_name(ui) for ui in list(builder.topics)[:_ALTERNATIVES]]
    selector = Selector(choices.allowed(candidates), choices.allowed(alternatives), ~strays)

    main, warnings = selector.main_concept(), list(choices.warnings)
    required = list(choices.required)
    if main and not any(same_concept(main, block) for block in required):
        required.insert(0, covering(main, ~strays, builder, selector.alternatives, choices))
        if (added := required[0].found & ~main.found & ~strays).any():
            warnings.append(
                f"lacking {main.name}, and found only by terms added for them: {_named(seeds, added)}"
            )
    elif not required:
        required = [
            covering(Block(seeds, "Separate topics"), ~strays, builder, selector.alternatives, choices)
        ]
        if not (required[0].headings or required[0].phrases):
            raise MeshtagError("no search can be drafted: the seeds have no topics or words to search by")
        warnings.append("the seeds share no concept, so the search joins their separate topics with OR")
    required += selector.further_concepts(required)

    shared = [block for block in selector.candidates if block.found[~strays].mean() > _MAJORITY]
    shared = [block for block in shared if not (_only_unites(block, shared) or _is_wording(block))]
    optional = distinct(shared, _MOST_OPTIONAL, required)
    concepts = [_concept(block, block in required) for block in [*required, *optional]]
    warnings += _unfound(seeds, required, strays)
    return Draft(tuple(concepts), tuple(np.flatnonzero(strays).tolist()), tuple(warnings))


def typed_concepts(seeds: SeedSet, terms: Sequence[str]) -> list[SearchConcept]:
    """A concept for each heading or phrase."""
    builder = ConceptBuilder(seeds) if terms else None
    return [_concept(Choices(builder, [term], []).required[0], True) for term in terms if builder]


def _only_unites(block: Block, others: Sequence[Block]) -> bool:
    """Whether its heading is few seeds' own, and would hide a narrower one that most seeds have too."""
    if not block.headings or 3 * len(block.seeds.having.get(ui := block.headings[0], ())) > len(block.seeds):
        return False
    below = block.seeds.thesaurus.exploded(ui) - {ui}
    return any(other.headings[0] in below for other in others if other.headings)


def _is_wording(block: Block) -> bool:
    """A common word is a concept only if it stands in most titles."""
    return block.is_common_word and (block.mentions[:, 0] > 0).mean() <= _MAJORITY


def _numbers(found: Array) -> tuple[int, ...]:
    return tuple(np.flatnonzero(found).tolist())


def _concept(block: Block, required: bool) -> SearchConcept:
    """Without the terms that another term of the block makes needless."""
    seeds, thesaurus = block.seeds, block.seeds.thesaurus
    below = {narrower for ui in block.headings for narrower in thesaurus.exploded(ui) - {ui}}
    broadest = [ui for ui in block.headings if ui not in below]
    reached = {narrower for ui in broadest for narrower in thesaurus.exploded(ui)}
    members = {member for ui in block.headings for member in thesaurus.members(ui)}
    terms = [
        SearchTerm(
            "heading" if thesaurus.is_descriptor(ui) else "supplementary",
            thesaurus.name(ui),
            _numbers(seeds.with_headings([ui])),
            MEMBER if ui in members else "MeSH",
            ui,
        )
        for ui in block.headings
        if ui in broadest or ui not in reached
    ]
    for words in without_redundant(block.phrases):
        terms.append(
            SearchTerm("text", spelt(words), _numbers(seeds.with_phrases([words])), block.phrases[words])
        )
    terms.sort(key=lambda term: (term.kind, -len(term.seeds), term.text.lower()))
    return SearchConcept(block.name, required, tuple(terms))


def _named(seeds: SeedSet, chosen: Array) -> str:
    labels = seeds.labels(chosen)
    return ", ".join(labels[:_NAMED]) + (
        f" and {len(labels) - _NAMED:,} more" if len(labels) > _NAMED else ""
    )


def _unfound(seeds: SeedSet, required: Sequence[Block], strays: Array) -> list[str]:
    found = np.all([block.found for block in required], axis=0)
    unindexed = np.array([not seed.is_indexed for seed in seeds.seeds])
    doubtful = found & unindexed & ~np.all([block.by_text for block in required], axis=0)
    cases = [("not found, since they do not fit the other seeds", strays & ~found)]
    cases += [(f"not found, since they lack {block.name}", ~block.found & ~strays) for block in required]
    cases += [("found only if NLM assigns the headings suggested here", doubtful)]
    return [f"{case}: {_named(seeds, chosen)}" for case, chosen in cases if chosen.any()]
