"""Trying a searcher's strategy on the seeds: which seed fails which line, and why."""

from collections.abc import Iterator
from functools import reduce
from typing import Literal

import numpy as np
from msgspec import Struct

from meshtag.arrays import Array
from meshtag.search.advice import Adviser
from meshtag.search.matching import FOUND, IF_SUGGESTED, MISSED, NEGATED, UNKNOWN, Matcher
from meshtag.search.reading import Strategy
from meshtag.search.seeds import SeedSet
from meshtag.search.strategy import Leaf, Node, Operation, Reference, leaves
from meshtag.search.syntax import SYNTAXES
from meshtag.search.syntax.parsing import UnreadableError

_MOST_FAILURES = 6  # told of one seed
_MOST_ADVISED = 100  # seeds

Outcome = Literal["missed", "undecided", "found by suggested headings", "found"]
_OUTCOMES: tuple[Outcome, ...] = ("missed", "undecided", "found by suggested headings", "found")


class CheckedLine(Struct, frozen=True):
    number: int
    text: str
    found: int  # seeds
    undecided: int
    problems: tuple[str, ...]


class LineFailure(Struct, frozen=True):
    line: int
    reasons: tuple[str, ...]
    remedies: tuple[str, ...] = ()  # terms that would find the seed, in the strategy's syntax


class CheckedSeed(Struct, frozen=True):
    id: str
    title: str
    outcome: Outcome
    failures: tuple[LineFailure, ...]


class CheckResult(Struct, frozen=True):
    syntax: str
    passed: bool  # whether every seed is found
    lines: tuple[CheckedLine, ...]
    seeds: tuple[CheckedSeed, ...]
    warnings: tuple[str, ...]


def check_strategy(strategy: Strategy, seeds: SeedSet) -> CheckResult:
    return _Checker(strategy, seeds).result()


class _Checker:
    def __init__(self, strategy: Strategy, seeds: SeedSet) -> None:
        self._strategy, self._seeds, self._matcher = strategy, seeds, Matcher(seeds)
        self._nodes = {line.number: line.node for line in strategy.lines}
        self._levels: dict[int, Array] = {}  # by the id of a node
        self._unsupported: set[int] = set()
        self._adviser, self._advised = Adviser(self._matcher, SYNTAXES[strategy.syntax]), 0

    def result(self) -> CheckResult:
        lines, problems = [], self._matcher.names.problems
        for line in self._strategy.lines:
            levels = self._evaluate(line.node)
            counts = int((levels >= IF_SUGGESTED).sum()), int((levels == UNKNOWN).sum())
            lines.append(CheckedLine(line.number, line.text, *counts, tuple(dict.fromkeys(problems))))
            problems.clear()
        seeds = [
            CheckedSeed(seed.label, seed.title, _OUTCOMES[level], self._failures(number, level))
            for number, (seed, level) in enumerate(zip(self._seeds.seeds, levels, strict=True))
        ]
        passed = bool((levels >= IF_SUGGESTED).all())
        return CheckResult(self._strategy.syntax, passed, tuple(lines), tuple(seeds), tuple(self._warnings()))

    def _evaluate(self, node: Node) -> Array:
        if isinstance(node, Reference):
            levels = self._levels[id(self._nodes[node.line])]
        elif isinstance(node, Operation):
            first, *others = map(self._evaluate, node.operands)
            if node.operator == "NOT":
                others = [_negated(levels) for levels in others]
            levels = reduce(np.maximum if node.operator == "OR" else np.minimum, others, first)
        else:
            try:
                levels = self._matcher.levels(node).astype(np.int8)
            except UnreadableError as error:
                self._matcher.names.problems.append(f"cannot evaluate {_short(node.source)}: {error}")
                self._unsupported.add(id(node))
                levels = np.full(len(self._seeds), UNKNOWN, np.int8)
        self._levels[id(node)] = levels
        return levels

    def _reached(self, line: int, node: Node) -> Iterator[tuple[int, Node]]:
        """The terms and references under a node, through its references, each line once."""
        waiting, seen = [(line, node)], set()
        while waiting:
            line, node = waiting.pop()
            for leaf in leaves(node):
                yield line, leaf
                if isinstance(leaf, Reference) and leaf.line not in seen:
                    seen.add(leaf.line)
                    waiting.append((leaf.line, self._nodes[leaf.line]))

    def _warnings(self) -> Iterator[str]:
        *earlier, last = self._strategy.lines
        used = {leaf.line for _, leaf in self._reached(last.number, last.node) if isinstance(leaf, Reference)}
        if unused := [str(line.number) for line in earlier if line.number not in used]:
            yield f"the last line, which is the result, does not use these lines: {', '.join(unused)}"
        if skipped := [text for text in self._strategy.skipped if any(map(str.isalnum, text))]:
            yield f"taken for titles, and not searched: {_short('; '.join(skipped))}"

    def _failures(self, seed: int, level: int) -> tuple[LineFailure, ...]:
        """Down from the last line through the ANDs, to each block or exclusion that loses the seed."""
        if level >= IF_SUGGESTED:
            return ()
        self._advised += 1
        last = self._strategy.lines[-1]
        waiting, seen = [(last.number, last.node)], set()
        failures: list[LineFailure] = []
        while waiting and len(failures) < _MOST_FAILURES:
            line, node = waiting.pop()
            if id(node) in seen or self._levels[id(node)][seed] > level:
                continue
            seen.add(id(node))
            if isinstance(node, Reference):
                waiting.append((node.line, self._nodes[node.line]))
            elif isinstance(node, Operation) and node.operator == "AND":
                waiting += [(line, operand) for operand in reversed(node.operands)]
            elif isinstance(node, Operation) and node.operator == "NOT":
                waiting.append((line, node.operands[0]))
                for operand in node.operands[1:]:
                    if _negated(self._levels[id(operand)])[seed] <= level:
                        failures.append(self._exclusion(seed, line, operand, level))
            else:
                failures.append(self._failure(seed, line, node, level))
        return tuple(sorted(failures, key=lambda failure: failure.line))

    def _terms(self, seed: int, line: int, node: Node, *levels: int) -> list[Leaf]:
        reached = (leaf for _, leaf in self._reached(line, node) if isinstance(leaf, Leaf))
        return [leaf for leaf in reached if self._levels[id(leaf)][seed] in levels]

    def _exclusion(self, seed: int, line: int, node: Node, level: int) -> LineFailure:
        if level == UNKNOWN:
            return self._failure(seed, line, node, level)
        return LineFailure(
            line, (f"NOT removes it, as it matches {_listed(self._terms(seed, line, node, FOUND))}",)
        )

    def _failure(self, seed: int, line: int, node: Node, level: int) -> LineFailure:
        if level == UNKNOWN:
            terms = self._terms(seed, line, node, UNKNOWN)
            unsupported = [term for term in terms if id(term) in self._unsupported]
            if unsupported:
                return LineFailure(
                    line, (f"it depends on {_listed(unsupported)}, which cannot be evaluated",)
                )
            return LineFailure(line, (f"its record does not say whether it matches {_listed(terms)}",))
        terms = self._terms(seed, line, node, MISSED)
        reason = f"it does not match {_listed(terms)}" if terms else "a NOT within this line removes it"
        if self._advised > _MOST_ADVISED:
            return LineFailure(line, (reason,))
        reasons, remedies = self._adviser.advise(seed, terms)
        return LineFailure(line, (reason, *reasons), tuple(remedies))


def _negated(levels: Array) -> Array:
    negated: Array = NEGATED[levels]
    return negated


def _short(text: str) -> str:
    return text if len(text) <= 80 else text[:77] + "..."


def _listed(terms: list[Leaf]) -> str:
    sources = list(dict.fromkeys(_short(term.source) for term in terms))
    return ", ".join(sources[:3]) + (f" or {len(sources) - 3} more" if len(sources) > 3 else "")
