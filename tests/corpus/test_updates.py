import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshtag import read
from meshtag.corpus.labelled import Files
from tests.nlm.mock import article, article_set, deletion

FILES = {
    "baseline/pubmed26n0001.xml.gz": [article(pmid, "Old") for pmid in (1, 2, 3, 4, 5)],
    "updatefiles/pubmed26n0002.xml.gz": [article(1, "New"), article(4, indexed=False), deletion(2)],
    "updatefiles/pubmed26n0003.xml.gz": [deletion(3)],
}


@pytest.mark.parametrize("names", [list(FILES), list(FILES)[::-1], ["baseline", "updatefiles"], ["."]])
def test_convert_applies_update_files(run, toy_model, tmp_path, names):
    for name, records in FILES.items():
        path = tmp_path / "pubmed" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(article_set(records)))
        path.with_suffix(".gz.md5").write_text(f"MD5({path.name})= 0\n")
    paths, output = [tmp_path / "pubmed" / name for name in names], tmp_path / "corpus.jsonl"
    result = run("corpus", "convert", *paths, "-o", output, "--mesh", toy_model)
    assert result.exit_code == 0
    assert sorted((each.id, each.title) for each in read(output)) == [("1", "New"), ("5", "Old")]
    assert "left out: 4 records that PubMed later replaced or deleted" in result.stderr


@given(
    st.lists(st.lists(st.tuples(st.integers(1, 3), st.integers(1, 2), st.booleans()), max_size=5), max_size=3)
)
def test_the_records_given_are_those_left_by_replaying_the_files(files):
    left, paths = {}, []
    with TemporaryDirectory() as folder:
        for number, changes in enumerate(files):
            records = []
            for place, (pmid, version, deletes) in enumerate(changes):
                title = left[pmid, version] = None if deletes else f"Study {number} {place}"
                records.append(article(pmid, title, version=version) if title else deletion(pmid, version))
            paths.append(Path(folder, f"{9 - number}.xml"))
            paths[-1].write_bytes(article_set(records))
        given = sorted((citation.id, citation.title) for citation in Files(paths))
    newest = {str(pmid): title for (pmid, _), title in sorted(left.items()) if title}
    assert given == sorted(newest.items())
