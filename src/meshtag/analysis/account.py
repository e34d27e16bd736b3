"""What a reader of a summary is told about how it was made."""

from collections.abc import Iterator

from meshtag.analysis.portfolio import Origin
from meshtag.analysis.summary import Summary
from meshtag.formats.cleaning import one_line
from meshtag.progress import counted

_FEW = 4  # among so few amounts, one may be the sum of the others by chance


def account(summary: Summary) -> list[str]:
    """Sentences on whose headings were counted, and how."""
    sizes, portfolio = summary.sizes, summary.portfolio
    whose = {
        Origin.INDEXED: "meshtag's suggested headings for {}",
        Origin.STORED: "the headings that meshtag had suggested for {}",
        Origin.REVIEWED: "the headings that a reviewer chose for {}",
        Origin.OWN: "the own headings of {}",
    }
    if summary.own and not summary.as_listed:
        del whose[Origin.STORED]
    parts = [text.format(counted(sizes[origin], "record")) for origin, text in whose.items() if sizes[origin]]
    year = summary.categories.vocabulary.year
    said = [f"Counted {' and '.join(parts)}{f', in the tree of MeSH {year}' if year else ''}."]
    if summary.as_listed:
        said.append("No record has headings of its own, so those suggestions count as they are listed.")
    elif summary.is_exact:
        said.append("The counts are exact.")
    elif summary.validation:
        records = counted(summary.validation.scores.shape[0], "validation record")
        said.append(f"The counts are estimates with 90% intervals, calibrated on the model's {records}.")
    what = f"its {one_line(portfolio.amounts.column)}" if portfolio.amounts else "once"
    if summary.choice.fractional:
        what = f"A record's {one_line(portfolio.amounts.column)}" if portfolio.amounts else "A record"
        said.append(f"{what} is split evenly among its categories, so the counts add up to the total.")
    else:
        said.append(f"A record counts {what} in each of its categories, so the counts overlap.")
    if portfolio.grouping.from_dates:
        said.append(f"The dates in {one_line(portfolio.by or '')} are grouped by year.")
    return said


def cautions(summary: Summary) -> Iterator[str]:
    """Sentences on what makes the counts less sure, or less complete."""
    sizes, portfolio = summary.sizes, summary.portfolio
    if not (summary.is_exact or summary.validation):
        yield (
            "The model has no validation scores, so the counts are uncalibrated estimates and their "
            "intervals are rough; a model that meshtag train makes now has them."
        )
    if summary.is_thresholded:
        yield (
            f"Only scores from {summary.cut.threshold:.2f} up were kept when these records were indexed; "
            "the unindexed file, or one indexed with --threshold 0, gives closer estimates."
        )
    if not summary.own and portfolio.with_own:
        yield f"Own headings came with {counted(portfolio.with_own, 'record')}; --headings own counts those."
    if empty := sizes[Origin.NONE] + (sizes[Origin.STORED] if summary.own and not summary.as_listed else 0):
        lacking = "own headings" if summary.own else "text"
        yield f"With no {lacking}, and so in no category: {counted(empty, 'record')}."
    if portfolio.unknown:
        examples = "; ".join(one_line(name)[:60] for name, _ in portfolio.unknown.most_common(3))
        yield f"Not in this MeSH, so left out: {counted(len(portfolio.unknown), 'heading')} ({examples})."
    ids = list(filter(None, portfolio.ids))
    if repeats := len(ids) - len(set(ids)):
        yield f"Counted although an earlier record has the same id: {counted(repeats, 'record')}."
    if amounts := portfolio.amounts:
        column = one_line(amounts.column)
        if amounts.missing:
            yield f"With no {column}, and so counted as 0: {counted(amounts.missing, 'record')}."
        weights = portfolio.weights
        if (weights > 0).sum() > _FEW and abs(2 * weights.max() - weights.sum()) < 1e-4 * weights.max():
            yield (
                f"The {column} of record {weights.argmax() + 1:,} is the sum of all the others; "
                "if it is a row of totals, delete it."
            )
        if len(amounts.currencies) > 1:
            yield f"{column} has {' and '.join(amounts.currencies.values())}, added without conversion."
