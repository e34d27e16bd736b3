import io
import json
import shutil
from datetime import date
from functools import partial

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshtag import Citation, Indexer, MeshtagError, read
from meshtag.errors import ModelError
from meshtag.mesh import Descriptor, Vocabulary
from tests import toy

RECORDS = toy.citations(150, seed=2)


@pytest.fixture(scope="module")
def indexer(toy_stack):
    return Indexer.load(toy_stack)


def test_results_depend_on_neither_batch_nor_jobs_nor_assigned_headings(indexer):
    alone = [indexer.suggest(c.title, c.abstract, year=c.year, threshold=0) for c in RECORDS]
    for jobs in (1, 3):
        assert list(indexer.index(RECORDS, threshold=0, jobs=jobs)) == list(zip(RECORDS, alone, strict=True))


def test_a_tables_missing_value_is_no_text(indexer):
    title = RECORDS[0].title
    assert (
        indexer.suggest(title, float("nan")) == indexer.suggest(title, None) == indexer.suggest(title) != []
    )


def test_the_wrong_kind_of_input_is_named(indexer):
    with pytest.raises(MeshtagError, match="not bytes"):
        indexer.suggest(b"Asthma")
    with pytest.raises(MeshtagError, match=r"meshtag\.read"):
        indexer.index("search.ris")
    with pytest.raises(MeshtagError, match="binary stream"):
        read(io.StringIO("Asthma"))
    with pytest.raises(MeshtagError, match="did you mean medline"):
        read("search.nbib", format="nbib")


@pytest.mark.parametrize(
    "edit", [lambda m: m.update(threshold=7), lambda m: m["options"]["members"].remove("neighbours")]
)
def test_an_edited_manifest_is_refused_on_loading(toy_stack, tmp_path, edit):
    path = shutil.copytree(toy_stack, tmp_path / "model") / "model.json"
    manifest = json.loads(path.read_text())
    edit(manifest)
    path.write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match=r"model\.json"):
        Indexer.load(path.parent)


def test_limit_and_threshold_cut_one_ranking(indexer):
    text = RECORDS[0].title, RECORDS[0].abstract
    ranking = indexer.suggest(*text, threshold=0)
    assert [h.score for h in ranking] == sorted((h.score for h in ranking), reverse=True)
    assert "Review" not in {heading.name for heading in ranking}
    assert indexer.suggest(*text, limit=2, threshold=0) == ranking[:2]
    assert indexer.suggest(*text, limit=0) == []
    assert indexer.suggest(*text) == [heading for heading in ranking if heading.score >= indexer.threshold]


@pytest.mark.parametrize("wrong", [{"limit": -1}, {"threshold": 2}, {"threshold": float("nan")}, {"jobs": 0}])
def test_wrong_arguments_are_refused_at_the_call(indexer, wrong):
    with pytest.raises(MeshtagError, match=next(iter(wrong))):
        indexer.index([], **wrong)


@given(
    st.text(max_size=40),
    st.lists(st.sampled_from(["asthma", "(AB)", "aged 5", "mice."]) | st.text(max_size=8)),
)
def test_any_text_gives_evidence_that_quotes_it(indexer, title, pieces):
    fields = {
        "title": title,
        "abstract": " ".join(
            ["Malaria and anaemia in mice with asthma and type 2 diabetes mellitus.", *pieces]
        ),
    }
    headings = indexer.suggest(**fields, threshold=0, explain=True)
    quotes = [quote for h in headings for quote in (*h.evidence.matches, *h.evidence.words)]
    assert quotes
    assert all(fields[quote.field][quote.start : quote.end] == quote.text for quote in quotes)


def test_evidence_is_the_models_own(indexer):
    [anemia] = [
        h
        for h in indexer.suggest("Anaemia in men", "Pallor and ferritin.", explain=True)
        if h.name == "Anemia"
    ]
    assert [(match.field, match.start, match.text) for match in anemia.evidence.matches] == [
        ("title", 0, "Anaemia")
    ]
    assert anemia.evidence.words[0].text.startswith("Anaemia")
    trained = {c.id for c in toy.citations(300) if toy.UI["Anemia"] in {h.ui for h in c.headings}}
    assert anemia.evidence.similar
    assert set(anemia.evidence.similar) <= trained


@pytest.mark.parametrize("model", ["toy_model", "toy_stack"])
def test_another_year_renames_drops_and_adds(model, request, tmp_path):
    changed = [
        msgspec.structs.replace(d, name="Paludism") if d.name == "Malaria" else d
        for d in reversed(toy.DESCRIPTORS)
        if d.name != "Aspirin"
    ]
    added = Descriptor("D003715", "Dengue", ("C01.920",), (), toy.DISEASE)
    Vocabulary.of([added, *changed], 2027).save(tmp_path / "vocabulary.json.gz")
    indexer = Indexer.load(request.getfixturevalue(model), mesh=tmp_path)
    headings = indexer.suggest("Aspirin treatment of malaria and dengue in mice", threshold=0)
    names = {heading.name: heading.ui for heading in headings}
    assert (names["Paludism"], names["Dengue"], headings.mesh_year) == ("D008288", "D003715", 2027)
    assert not {"Aspirin", "Malaria"} & names.keys()


def test_every_damaged_or_missing_file_is_named(toy_stack, tmp_path):
    folder = shutil.copytree(toy_stack, tmp_path / "model")
    for file in [path for path in folder.rglob("*") if path.is_file()]:
        content = file.read_bytes()
        for damage in (lambda: file.write_bytes(content[: len(content) // 2]), file.unlink):  # noqa: B023
            damage()
            with pytest.raises(ModelError, match=file.name):
                Indexer.load(folder)
        file.write_bytes(content)


def test_a_newer_format_and_a_missing_profile_are_refused_by_name(toy_stack, tmp_path):
    with pytest.raises(ModelError, match="no accurate profile"):
        Indexer.load(toy_stack, profile="accurate")
    (tmp_path / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ModelError, match="format 99 is newer"):
        Indexer.load(tmp_path)
    with pytest.raises(ModelError, match="no such model folder"):
        Indexer.load(tmp_path / "absent")


def test_an_endless_input_is_streamed(indexer):
    endless = iter(lambda: Citation(title="Prevalence of asthma in men"), None)
    _, headings = next(indexer.index(endless, jobs=2))
    assert "Asthma" in {heading.name for heading in headings}


def test_a_journal_and_a_year_may_be_as_a_data_frame_holds_them():
    suggest = partial(Indexer.load().suggest, "Inhaled budesonide for asthma in children")
    assert suggest(year=1980) != suggest()
    for year in ("1980", 1980.0, np.int64(1980), date(1980, 5, 1)):
        assert suggest(year=year) == suggest(year=1980)
    assert suggest(journal=float("nan"), year=float("nan")) == suggest()


def test_suggest_can_leave_out_check_tags():
    suggest = partial(Indexer.load().suggest, "Inhaled budesonide for asthma in adults")
    with_tags, without = ({h.name for h in suggest(check_tags=wanted)} for wanted in (True, False))
    assert {"Humans", "Adult"} <= with_tags - without and "Asthma" in without


def test_the_folder_above_a_model_is_named_as_such(tmp_path):
    (tmp_path / "model").mkdir()
    with pytest.raises(ModelError, match=r"did you mean .*model\?"):
        Indexer.load(tmp_path)
