"""What makes a network a `Model`: training, scoring and storage."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
import torch
from scipy.sparse import csr_array

from meshtag.arrays import Array, batched, from_columns
from meshtag.mesh import Vocabulary
from meshtag.models.base import RANKING_DEPTH, ScoringModel, Task
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.neural.corpus import Corpus
from meshtag.neural.lexicon import Lexicon, Text
from meshtag.neural.loop import Trainer
from meshtag.neural.objective import Network, Objective
from meshtag.neural.processes import choose_device, training_process
from meshtag.progress import SILENT
from meshtag.text import Batch

WORDS_FILE = "words.json"
SCORING_BATCH = 32
MAX_WORKERS = 4


class NetworkModel(ScoringModel):
    """A method subclasses this and gives its `build` and `objective`."""

    def __init__(self, network: Network, lexicon: Lexicon, tables: Mapping[str, Array], width: int) -> None:
        self.network = network.eval()
        self.lexicon, self.tables, self.width = lexicon, tables, width

    @classmethod
    def build(cls, options: Any, words: int, tables: Mapping[str, Array]) -> Network:
        """An untrained network. `tables` holds each output's number in `descriptors`, and `lay_out`'s."""
        raise NotImplementedError

    @classmethod
    def objective(cls, network: Any, corpus: Corpus, options: Any) -> Objective:
        raise NotImplementedError

    @classmethod
    def check_memory(cls, corpus: Corpus, options: Any, device: torch.device) -> None:
        """Refuse a run that cannot fit, before any long step."""

    @classmethod
    def lay_out(cls, corpus: Corpus, options: Any) -> dict[str, Array]:
        """The fixed arrays that `build` needs."""
        return {}

    @classmethod
    def prepare(cls, corpus: Corpus, options: Any) -> tuple[Objective, dict[str, Array]]:
        """The objective at its seeded start, and the network's tables."""
        tables = {"descriptors": corpus.descriptors, **cls.lay_out(corpus, options)}
        torch.manual_seed(int(np.random.SeedSequence(options.seed).generate_state(1)[0]))
        network = cls.build(options, len(corpus.lexicon), tables)
        network.embedding.weight.data.copy_(corpus.word_vectors())
        network.start_from(corpus.prior_logits(corpus.counts))
        return cls.objective(network, corpus, options), tables

    @classmethod
    def train(cls, task: Task, options: Any) -> Self:
        with training_process(options.device, task.jobs) as process:
            if not process.leads:
                task = replace(task, progress=SILENT)
            corpus = Corpus(task, options)
            with process.leader_first():
                cls.check_memory(corpus, options, process.device)
                objective, tables = cls.prepare(corpus, options)
                train, valid = corpus.train, corpus.valid
            trainer = Trainer(objective, options, process, task.progress, min(task.jobs // 2, MAX_WORKERS))
            trainer.fit(train, valid, task.workspace)
        objective.zero_grad()
        return cls(objective.network, corpus.lexicon, tables, len(task.vocabulary))

    def scores(self, batch: Batch) -> csr_array:
        encoded = list(map(self.lexicon.encode, batch.titles, batch.abstracts))
        descriptors, device = self.tables["descriptors"], self.network.embedding.weight.device
        depth = min(RANKING_DEPTH, len(descriptors))
        columns, values = np.zeros((len(batch), depth), np.int64), np.zeros((len(batch), depth), np.float32)
        by_length = sorted(range(len(batch)), key=lambda row: sum(map(len, encoded[row])))
        with torch.inference_mode():
            for rows in batched(by_length, SCORING_BATCH):
                fields = zip(*(encoded[row] for row in rows), strict=True)
                best = self.network([Text.of(field).to(device) for field in fields]).topk(depth)
                columns[rows], values[rows] = best.indices.cpu().numpy(), best.values.sigmoid().cpu().numpy()
        return from_columns(descriptors[columns], values, self.width)

    def save(self, folder: Path) -> None:
        (folder / WORDS_FILE).write_bytes(msgspec.json.encode(self.lexicon.words))
        save_arrays(folder, "tables", self.tables)
        weights = self.network.state_dict()
        save_arrays(folder, "network", {name: tensor.cpu().numpy() for name, tensor in weights.items()})

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: Any) -> Self:
        lexicon = Lexicon(msgspec.json.decode((folder / WORDS_FILE).read_bytes(), type=list[str]), options)
        tables = load_arrays(folder, "tables")
        network = cls.build(options, len(lexicon), tables)
        weights = {name: torch.from_numpy(array) for name, array in load_arrays(folder, "network").items()}
        try:
            network.load_state_dict(weights)
        except RuntimeError as error:
            raise ValueError("the network's weights have other sizes than its options") from error
        # A model that was trained on a GPU must open on a machine without one.
        device = choose_device("cpu" if options.device == "cpu" else "auto")
        return cls(network.to(device), lexicon, tables, len(vocabulary))
