import gzip
import json
import shutil
import signal
import subprocess
import sys
import time
from datetime import date
from types import SimpleNamespace

import pytest
from filelock import FileLock

from meshtag.formats import read
from tests import toy
from tests.mesh.files import CONCEPTS, concept_xml, descriptor_xml, qualifier_xml
from tests.nlm.mock import instead

NOW = date.today().year
SMALL = toy.SMALL_STACK | {
    "reranker_records": 7,  # so few that the members are trained once
    "members": "dictionary,neighbours,embedding,supplementary",  # `linear` takes ten seconds to compile
}
OPTIONS = ["--newest", 200, "--jobs", 1, *(f"--set={name}={value}" for name, value in SMALL.items())]
FILES = [f"pubmed31n{number:04}.xml.gz" for number in range(1, 6)]


def article(citation):
    """A toy citation, in which every fourth names a supplementary concept."""
    headings = "".join(
        f'<MeshHeading><DescriptorName UI="{heading.ui}">-</DescriptorName></MeshHeading>'
        for heading in citation.headings
    )
    named = int(citation.id) % 4 == 0
    chemical = '<Chemical><NameOfSubstance UI="C000612089">lecanemab</NameOfSubstance></Chemical>' * named
    return f"""<PubmedArticle><MedlineCitation><PMID Version="1">{citation.id}</PMID><Article>
<Journal><JournalIssue><PubDate><Year>{citation.year}</Year></PubDate></JournalIssue></Journal>
<ArticleTitle>{citation.title}{" after lecanemab" * named}</ArticleTitle>
<Abstract><AbstractText>{citation.abstract}</AbstractText></Abstract></Article>
<ChemicalList>{chemical}</ChemicalList><MeshHeadingList>{headings}</MeshHeadingList>
</MedlineCitation></PubmedArticle>"""


@pytest.fixture(autouse=True)
def published(nlm):
    place = "/mesh/MESH_FILES/xmlmesh"
    nlm.files[f"{place}/desc{NOW}.gz"] = gzip.compress(descriptor_xml(toy.DESCRIPTORS))
    nlm.files[f"{place}/qual{NOW}.xml"] = qualifier_xml(toy.VOCABULARY.qualifiers)
    nlm.files[f"{place}/supp{NOW}.gz"] = gzip.compress(concept_xml(CONCEPTS))
    articles = list(map(article, toy.citations(300)))
    for number in range(5):
        nlm.publish("baseline" if number < 4 else "updatefiles", number + 1, articles[60 * number :][:60])


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "medline"


@pytest.fixture
def free(monkeypatch):
    """Sets the free disk, in GB."""

    def set_free(size):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=size * 1e9))

    set_free(1000)
    return set_free


@pytest.fixture
def build(run, folder, free):
    return lambda *options: run("build", "-o", folder, *(options or OPTIONS))


@pytest.fixture
def until_training(build, monkeypatch):
    """`build`, interrupted as training starts."""

    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("meshtag.nlm.build.train", interrupt)
    return build


def start(folder):
    command = [sys.executable, "-m", "meshtag", "build", "-o", folder, "--no-disk-check", *OPTIONS]
    return subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_from_nothing_to_a_model_through_a_failure_in_every_step(nlm, run, build, folder, request):
    nlm.faults[f"supp{NOW}.gz"] = [instead(403)]
    assert build().exit_code == 1

    def kill(reply):
        process.kill()
        return reply

    nlm.faults[FILES[2]] = [kill]
    with start(folder) as process:
        process.communicate()
    assert (process.returncode, (folder / "train.jsonl.gz").exists()) == (-signal.SIGKILL, False)

    with start(folder) as process:
        while not any(folder.glob(".model.checkpoints/*/all/dictionary")) and process.poll() is None:
            time.sleep(0.1)
        process.kill()
    assert (process.returncode, (folder / "model").exists()) == (-signal.SIGKILL, False)
    asked = [len(nlm.asked(name)) for name in (f"desc{NOW}.gz", f"supp{NOW}.gz", *FILES)]
    assert asked == [1, 2, 0, 1, 2, 1, 1]

    nlm.requests.clear()
    resumed = build()
    assert (resumed.exit_code, nlm.requests) == (0, [])
    assert f"trained on 160 records and MeSH {NOW}" in resumed.stderr
    assert "Learning supplementary concepts" in resumed.stderr
    assert "Counting terms" not in resumed.stderr
    left = {path.name for path in folder.iterdir()} - {".build.lock"}
    assert left == {"build.json", "mesh", "model", "train.jsonl.gz", "valid.jsonl.gz"}
    pmids = [int(c.id) for name in ("train", "valid") for c in read(folder / f"{name}.jsonl.gz")]
    assert sorted(pmids) == list(range(101, 301))

    text = json.dumps({"title": "Prevalence of malaria in children after lecanemab"})
    options = ["--model", folder / "model", "--format", "jsonl", "--threshold", 0.1]
    result = json.loads(run("index", "-", *options, input=text).stdout)
    assert {"Malaria", "Child"} <= {heading["name"] for heading in result["headings"]}
    assert [concept["name"] for concept in result["supplementary"]] == ["lecanemab"]

    assert "already built" in build().stderr
    retrained = request.getfixturevalue("until_training")(*OPTIONS, "--set", "epochs=3")
    assert (retrained.exit_code, nlm.requests, (folder / "model").exists()) == (130, [], True)


@pytest.mark.parametrize(
    ("options", "needed"),
    [(["--newest", 1_000_000], "10.0"), (["--years", "2020-2021"], "23.3"), (["--all"], "361.5")],
)
def test_too_little_disk_is_refused_before_any_request(nlm, build, free, options, needed):
    free(5)
    result = build(*options)
    assert (result.exit_code, nlm.requests) == (1, [])
    assert f"needs about {needed} GB of disk, and 5.0 GB is free" in result.stderr


def test_the_disk_is_checked_again_before_training_unless_the_check_is_off(until_training, free):
    free(0.1)
    assert until_training(*OPTIONS, "--no-disk-check").exit_code == 130
    result = until_training()
    assert (result.exit_code, "0.1 GB is free" in result.stderr) == (1, True)


def test_the_limit_may_change_until_the_corpus_is_written(nlm, until_training, folder):
    nlm.faults[FILES[2]] = [instead(404)]
    assert until_training("--newest", 200, "--jobs", 1).exit_code == 1
    assert until_training("--newest", 100, "--jobs", 1).exit_code == 130
    assert len(nlm.asked(FILES[4])) == 1
    result = until_training("--newest", 200)
    assert (result.exit_code, "has the corpus of --newest 100;" in result.stderr) == (2, True)


def test_years_limit_the_corpus_and_are_named_as_typed(until_training, folder):
    until_training("--years", "2020-", "--require-abstract", "--jobs", 1)
    assert {citation.year for citation in read(folder / "train.jsonl.gz")} == {2020, 2021, 2022, 2023}
    assert "the corpus of --years 2020- --require-abstract;" in until_training("--all").stderr


def test_half_written_files_of_a_killed_run_are_deleted(until_training, folder):
    until_training()
    drafts = [folder / ".train.jsonl.gz.0123abcd.tmp", folder / ".model.checkpoints/a/.tokens.0123abcd.tmp/0"]
    for path in (*drafts, folder / "notes.tmp"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    until_training()
    assert [path.name for path in folder.rglob("*.tmp")] == ["notes.tmp"]


@pytest.mark.parametrize(
    "options",
    [["--jobs", 1], ["--newest", 10], ["--all", "--set", "epocs=2"], ["--all", "--set", "linear.cost"]],
)
def test_a_wrong_call_does_nothing(nlm, build, folder, options):
    assert (build(*options).exit_code, nlm.requests, folder.exists()) == (2, [], False)


@pytest.mark.parametrize(("module", "extra"), [("numba", "train"), ("onnxruntime", "accurate")])
def test_a_missing_extra_is_named_before_any_request(nlm, build, monkeypatch, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    result = build(*OPTIONS, "--set", "accurate=encoder")
    assert (f'pip install ".[{extra}]"' in result.stderr, nlm.requests) == (True, [])


def test_a_missing_trained_member_is_named_before_any_request(nlm, build, tmp_path):
    result = build(*OPTIONS, "--set", f"trained={tmp_path / 'nowhere'}")
    assert ("nowhere: no such model folder" in result.stderr, nlm.requests) == (True, [])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("thesis.txt", "", "holds thesis.txt, which is no part of a build"),
        ("build.json", '{"name": "mine"}', "not written by meshtag build"),
        ("build.json", '{"format_version": 2}', "newer than this meshtag reads"),
    ],
)
def test_a_folder_with_other_files_is_left_alone(nlm, build, folder, name, content, cause):
    folder.mkdir()
    (folder / name).write_text(content)
    result = build()
    assert (result.exit_code, nlm.requests, (folder / name).read_text()) == (1, [], content)
    assert cause in result.stderr


def test_two_builds_do_not_share_a_folder(build, folder):
    with FileLock(folder / ".build.lock"):
        assert "another build is running" in build().stderr
