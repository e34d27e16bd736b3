"""Training speed of the papers' methods, at the papers' sizes, on the CPU.

python -m benchmarks.papers [xml-cnn] [hgcn4mesh] [ariadne] [--shared DIR] [--cache DIR]

xml-cnn    records a second beside LibMultiLabel's XML-CNN, on the same word numbers and headings
hgcn4mesh  records a second of the shortlist and the exact form
ariadne    seconds to train on the whole corpus; Omikuji is then stopped when it has had as long

The networks have an output for every heading that they would learn from the whole corpus.
"""

import argparse
import json
import os
import site
import subprocess
import sys
import tempfile
import time
import venv
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from platformdirs import user_cache_path

from benchmarks.measure import markdown_table, measure, meshtag_command
from benchmarks.peers.data import Data
from benchmarks.peers.systems import REPOSITORY, Peer, announce
from meshtag.arrays import Array
from meshtag.citation import Citation
from meshtag.corpus.labelled import Files, Labelled
from meshtag.mesh import load_vocabulary
from meshtag.models.base import Task
from meshtag.neural.corpus import Corpus
from meshtag.neural.hgcn4mesh import Hgcn4Mesh
from meshtag.neural.loop import Trainer
from meshtag.neural.model import NetworkModel
from meshtag.neural.options import HgcnOptions, NetworkOptions, XmlCnnOptions
from meshtag.neural.processes import Process
from meshtag.neural.records import stream
from meshtag.neural.xml_cnn import XmlCnn
from meshtag.progress import SILENT

PARTS = ("xml-cnn", "hgcn4mesh", "ariadne")
LIBMULTILABEL = "libmultilabel[nn]==0.10.0"
WITH_TEXT = 3000  # the other records only lend their headings, which saves encoding them

Row = tuple[str, str, str, str]


def task_of(data: Data, workspace: Path) -> Task:
    """Records with an abstract come first."""
    vocabulary = load_vocabulary()
    citations = sorted(Labelled(Files([data.split("train")]), vocabulary), key=lambda c: not c.abstract)
    corpus = citations[:WITH_TEXT] + [Citation(headings=c.headings) for c in citations[WITH_TEXT:]]
    return Task(corpus, (), vocabulary, workspace)


def batches_of(corpus: Corpus, count: int) -> list[Array]:
    """The first records, those of like length together, as in training."""
    return np.split(corpus.train.sizes[: count * corpus.options.batch_size].argsort(), count)


def rate(method: type[NetworkModel], corpus: Corpus, options: NetworkOptions, batches: list[Array]) -> float:
    """Records a second over whole steps, reading included, after one small step to warm up."""
    objective, _ = method.prepare(corpus, options)
    trainer = Trainer(objective.train(), options, Process(torch.device("cpu")), SILENT)

    def seconds(plan: list[Array]) -> float:
        start = time.perf_counter()
        for examples in stream(corpus.train, plan, objective.outputs, workers=0):
            trainer.backward(examples, 1 / options.batch_size)
            trainer.state.optimiser.step()
        return time.perf_counter() - start

    seconds([batches[0][:1]])
    return sum(map(len, batches)) / seconds(batches)


def libmultilabel_python(cache: Path) -> Path:
    """An environment that also sees this one's packages, so that both sides use the same torch."""
    env = cache / "libmultilabel"
    python, ready = env / "bin/python", env / "ready"
    if not ready.exists():
        announce(f"Installing LibMultiLabel in {env}")
        venv.create(env, with_pip=True)
        (packages,) = env.glob("lib/*/site-packages")
        (packages / "outer.pth").write_text("\n".join(site.getsitepackages()))
        # Its torchmetrics needs pkg_resources, which later versions of setuptools lack.
        subprocess.run(
            [python, "-m", "pip", "install", "--quiet", LIBMULTILABEL, "setuptools<81"], check=True
        )
        ready.touch()
    return python


def xml_cnn(task: Task, cache: Path, jobs: int, steps: int) -> Row:
    options = XmlCnnOptions(word_vectors="random")
    corpus = Corpus(replace(task, workspace=task.workspace / "xml-cnn"), options)
    batches = batches_of(corpus, steps)
    ours = rate(XmlCnn, corpus, options, batches)

    rows = np.concatenate(batches)
    (text,), labels = corpus.train.texts(rows), corpus.train.labels(rows)[:, : corpus.headings].tolil().rows
    records = [
        {"text": words[:length].tolist(), "label": own}
        for words, length, own in zip(text.words, text.lengths, labels, strict=True)
    ]
    job = task.workspace / "job.json"
    sizes = {"words": len(corpus.lexicon), "headings": corpus.headings, "jobs": jobs}
    job.write_text(json.dumps({"options": asdict(options), "records": records, **sizes}))
    command = [libmultilabel_python(cache), "-m", "benchmarks.peers.libmultilabel_peer", job]
    theirs = len(rows) / float(subprocess.check_output(command, cwd=REPOSITORY).split()[-1])
    what = f"XML-CNN, {corpus.headings:,} headings, records/s"
    return what, f"{ours:.0f}", f"LibMultiLabel {theirs:.0f}", f"{ours / theirs:.1f}"


def hgcn4mesh(task: Task, steps: int, batch_size: int) -> Row:
    options = HgcnOptions(word_vectors="random", batch_size=batch_size)
    corpus = Corpus(replace(task, workspace=task.workspace / "hgcn4mesh"), options)
    middle = batches_of(corpus, 25)[12]  # of median length
    exact = rate(Hgcn4Mesh, corpus, options, [middle])
    shortlist = rate(Hgcn4Mesh, corpus, replace(options, attention="shortlist"), [middle] * steps)
    what = f"HGCN4MeSH, {corpus.headings:,} headings, records/s"
    return what, f"shortlist {shortlist:.1f}", f"exact {exact:.2f}", f"{shortlist / exact:.1f}"


def ariadne(data: Data, folder: Path, jobs: int, *, finish: bool) -> Row:
    files = [data.split("train"), "--valid", data.split("valid"), "--jobs", jobs]
    ours = measure(
        meshtag_command("train", "ariadne", *files, "-o", folder / "ariadne"), memory=False
    ).seconds
    command = Peer("bonsai", data, jobs).command("train", folder / "omikuji", *files)
    start, bound = time.perf_counter(), ""
    try:
        subprocess.run(
            command, cwd=REPOSITORY, stdout=sys.stderr, check=True, timeout=None if finish else ours
        )
    except subprocess.TimeoutExpired:
        bound = "over "
    theirs = time.perf_counter() - start
    return (
        "Ariadne, seconds",
        f"{ours:.0f}",
        f"Omikuji, one tree, {bound}{theirs:.0f}",
        f"{bound}{theirs / ours:.1f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="all three unless named")
    parser.add_argument("--shared", type=Path, default=REPOSITORY.parent / "shared")
    parser.add_argument("--cache", type=Path, default=user_cache_path("meshtag") / "benchmarks")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--steps", type=int, default=12, help="batches of XML-CNN to time")
    parser.add_argument("--batch-size", type=int, default=HgcnOptions.batch_size, help="of HGCN4MeSH")
    parser.add_argument("--finish", action="store_true", help="let Omikuji finish")
    args = parser.parse_args()
    parts = set(args.parts or PARTS)
    if parts - set(PARTS):
        parser.error(f"choose parts from {', '.join(PARTS)}")

    data, rows = Data(args.shared.resolve(), args.cache.resolve()), []
    torch.set_num_threads(args.jobs)
    with tempfile.TemporaryDirectory() as name:
        if parts != {"ariadne"}:
            task = task_of(data, Path(name))
            if "xml-cnn" in parts:
                rows.append(xml_cnn(task, data.cache, args.jobs, args.steps))
            if "hgcn4mesh" in parts:
                rows.append(hgcn4mesh(task, 2, args.batch_size))
        if "ariadne" in parts:
            rows.append(ariadne(data, Path(name), args.jobs, finish=args.finish))
    print(markdown_table(("Training", "meshtag", "Against", "Times as fast"), rows))


if __name__ == "__main__":
    main()
