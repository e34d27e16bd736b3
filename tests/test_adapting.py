"""The stored toy stack of format 1, adapted to a library that indexes malaria in its own way."""

import dataclasses
import shutil
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.sparse import vstack

from meshtag import Indexer, adapting, formats
from meshtag.citation import AssignedHeading, Citation, Heading, Headings
from meshtag.errors import ModelError
from meshtag.mesh import Descriptor, Vocabulary
from meshtag.models.stack.adaptation import ScoredRecords, adapter
from meshtag.models.stack.adaptation.regression import KernelRegression
from meshtag.models.storage import StoredModel, read_manifest
from tests import toy

BASE = Path(__file__).parent / "stored" / "model-v1"
KENYA, HUMANS = toy.UI["Kenya"], toy.UI["Humans"]


def about(disease, count, seed):
    records = (c for c in toy.citations(count * 12, seed) if c.headings[0].ui == toy.UI[disease])
    return list(records)[:count]


def local(count, seed):
    """This library never gives Humans, and adds Kenya to studies of children."""

    def own_way(citation):
        headings = [heading for heading in citation.headings if heading.ui != HUMANS]
        return replace(
            citation, headings=(*headings, *[AssignedHeading(KENYA)] * ("children" in citation.title))
        )

    return list(map(own_way, about("Malaria", count, seed)))


def scores(indexer, citations):
    return [{h.ui: h.score for h in headings} for _, headings in indexer.index(citations, threshold=0)]


@pytest.fixture(scope="module")
def adapted(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted")
    shutil.copytree(BASE, folder / "base")
    records = toy.write_corpus(folder / "local.jsonl", local(100, seed=5))
    result = run("adapt", records, "-o", folder / "model", "--model", folder / "base")
    assert result.exit_code == 0, result.stderr
    shutil.rmtree(folder / "base")
    return folder / "model", result.stdout


@pytest.fixture(scope="module")
def indexer(adapted):
    return Indexer.load(adapted[0])


@pytest.fixture(scope="module")
def base():
    return Indexer.load(BASE)


def test_it_prints_the_gain_and_records_it(adapted):
    folder, printed = adapted
    before, after = (float(line.split()[-1]) for line in printed.splitlines()[2:4])
    manifest = read_manifest(folder)
    assert after > before + 0.1
    assert "Adapting on 100 records gained" in printed
    assert manifest.validation["micro_f1"] == pytest.approx(after, abs=0.001)
    assert (manifest.format_version, manifest.text_version) == (2, 1)
    assert (manifest.adapted_on.records, manifest.adapted_on.files) == (100, ["local.jsonl"])
    assert StoredModel.load(folder).validation_scores.scores.shape[0] == 100


def test_it_adds_and_drops_headings_as_the_library_does(indexer):
    for citation, headings in indexer.index(local(30, seed=6)):
        given = {heading.ui for heading in headings}
        assert (KENYA in given) == ("children" in citation.title)
        assert HUMANS not in given
        assert any(heading.major and heading.qualifiers for heading in headings)


def test_other_subjects_keep_their_scores(indexer, base):
    others = [
        Citation(title="Asthma", abstract="The wheeze and airway."),
        Citation(title="Breast cancer lump"),
    ]
    assert scores(indexer, others) == scores(base, others)


def test_a_text_about_nothing_still_gets_nothing(indexer):
    assert scores(indexer, [Citation(), Citation(title="zzz qqq")]) == [{}, {}]


def test_scores_do_not_depend_on_the_batch(indexer):
    citations = [
        *local(12, seed=7),
        Citation(),
        *toy.citations(12, seed=8),
        Citation(title="Malaria", year=10**9),
    ]
    stack, batch = indexer.stored.model, indexer.stored.batch(citations)
    unadapted = dataclasses.replace(stack, adapter=None).scores(batch)
    records = ScoredRecords.of(batch, stack.base.classifiers.space, unadapted)
    together = stack.adapter.scores(records, stack.base.priors).toarray()
    apart = [stack.adapter.scores(records[np.array([row])], stack.base.priors) for row in range(len(batch))]
    assert np.array_equal(together, vstack(apart).toarray())
    assert not np.array_equal(together, unadapted.toarray())


def test_leaving_one_out_equals_fitting_without_it(indexer):
    regression = indexer.stored.model.adapter.regression
    records, labels = regression.kernel.records, regression.headings.steps.astype(np.float32)
    row = np.argsort(records.years)[:1]
    others = np.setdiff1d(np.arange(len(records)), row)
    quick, slow = (
        regression.leave_one_out(row),
        KernelRegression.of(records[others], labels[others]).estimates(records[row]),
    )
    shared = np.isin(quick.descriptors, slow.descriptors)
    for name in ("error", "heading", "count"):
        assert getattr(quick, name)[:, shared] == pytest.approx(getattr(slow, name), abs=0.02)


def test_a_local_heading_is_explained_by_its_words(indexer):
    citation = next(c for c in local(10, seed=6) if "children" in c.title)
    headings = indexer.suggest(citation.title, citation.abstract, explain=True)
    evidence = next(heading.evidence for heading in headings if heading.ui == KENYA)
    assert "children" in evidence.words[0].text


def test_it_follows_another_mesh(adapted, tmp_path):
    kept = [d for d in toy.DESCRIPTORS if d.name != "Mice"]
    Vocabulary.of([Descriptor("D000001", "Bednets", ("E07",), ("Bednet",)), *kept], 2025).save(
        tmp_path / "vocabulary.json.gz"
    )
    citation = next(c for c in local(10, seed=6) if "children" in c.title)
    [found] = scores(Indexer.load(adapted[0], mesh=tmp_path), [citation])
    assert found[KENYA] > 0.5
    assert "D000001" in found
    assert toy.UI["Mice"] not in found


def test_the_folder_holds_no_text_or_identifier(adapted):
    stored = (adapted[0] / "adapter.safetensors").read_bytes() + (adapted[0] / "model.json").read_bytes()
    assert not any(word in stored.lower() for word in (b"bednet", b"malaria", local(1, 5)[0].id.encode()))


def test_without_a_gain_the_model_is_unchanged(run, base, tmp_path):
    agreeing = [
        replace(citation, headings=tuple(AssignedHeading(heading.ui) for heading in headings))
        for citation, headings in base.index(toy.citations(60, seed=9))
    ]
    records = toy.write_corpus(tmp_path / "in.jsonl", agreeing)
    result = run("adapt", records, "-o", tmp_path / "out", "--model", BASE)
    assert (result.exit_code, "Nothing was gained" in result.stdout) == (0, True)
    assert read_manifest(tmp_path / "out").adapted_on is None
    assert list(Indexer.load(tmp_path / "out").index(agreeing, threshold=0)) == list(
        base.index(agreeing, threshold=0)
    )


def written(path, format, reviewed):
    """Records without headings of their own, written with the local headings as decisions or suggestions."""
    names = {ui: name for name, ui in toy.UI.items()}
    results = [
        (
            Citation(title=f"{c.title}. {c.abstract}"),
            Headings(Heading(h.ui, names[h.ui], 1.0) for h in c.headings),
        )
        for c in local(60, seed=5)
    ]
    with path.open("wb") as stream:
        formats.write(results, stream, format, vocabulary=toy.VOCABULARY, reviewed=reviewed)
    return path


@pytest.mark.parametrize("format", ["ris", "csv", "jsonl", "medline"])
def test_reviewed_headings_count_and_automatic_ones_do_not(run, tmp_path, format):
    options = ["-o", tmp_path / "out", "--model", BASE]
    refused = run("adapt", written(tmp_path / f"automatic.{format}", format, False), *options)
    assert (refused.exit_code, "automatic suggestions do not count" in refused.stderr) == (1, True)
    assert not (tmp_path / "out").exists()
    result = run("adapt", written(tmp_path / f"reviewed.{format}", format, True), *options)
    assert "Adapting on 60 records gained" in result.stdout


def test_copies_count_once(run, tmp_path):
    records = local(30, seed=5)
    shouted = [replace(citation, title=citation.title.upper()) for citation in records]
    path = toy.write_corpus(tmp_path / "in.jsonl", records + shouted)
    result = run("adapt", path, "-o", tmp_path / "out", "--model", BASE)
    assert result.exit_code == 1
    assert "in.jsonl: adapting needs 50 different indexed records or more, not 30" in result.stderr


def test_past_the_limit_the_sample_ignores_the_order(monkeypatch, tmp_path):
    monkeypatch.setattr(adapting, "MOST_RECORDS", 50)
    records = local(70, seed=5)
    reports = [adapting.adapt(order, BASE, tmp_path / "out") for order in (records, records[::-1])]
    assert reports[0].records == 50
    assert reports[0] == reports[1]


def test_what_cannot_be_adapted_or_replaced_is_refused(run, adapted, toy_model, tmp_path):
    records = toy.write_corpus(tmp_path / "in.jsonl", local(60, seed=5))
    (tmp_path / "thesis").mkdir()
    (tmp_path / "thesis" / "draft.txt").write_text("mine")
    for model, output, status, message in [
        (adapted[0], tmp_path / "out", 1, "is adapted already"),
        (toy_model, tmp_path / "out", 1, "only a stack can be adapted"),
        (toy_model, toy_model, 2, "would change the model that is being adapted"),
        (toy_model, toy_model / "inner", 2, "would change the model that is being adapted"),
        (BASE, tmp_path, 2, "would replace the input"),
        (BASE, tmp_path / "thesis", 1, "holds draft.txt"),
    ]:
        result = run("adapt", records, "-o", output, "--model", model)
        assert (result.exit_code, message in result.stderr) == (status, True), result.stderr


def test_a_newer_adapter_is_refused(adapted, monkeypatch):
    monkeypatch.setattr(adapter, "FORMAT_VERSION", 0)
    with pytest.raises(ModelError, match="adapter format 1 is newer"):
        Indexer.load(adapted[0])


@pytest.mark.parametrize("shift", [0, 1])
def test_headings_that_are_out_of_step_with_their_records_are_named(run, tmp_path, shift):
    records = list(toy.citations(120, 9))
    moved = [replace(record, headings=records[n - shift].headings) for n, record in enumerate(records)]
    result = run(
        "adapt", toy.write_corpus(tmp_path / "own.jsonl", moved), "-o", tmp_path / "m", "--model", BASE
    )
    assert ("out of step" in result.stderr) == bool(shift)
