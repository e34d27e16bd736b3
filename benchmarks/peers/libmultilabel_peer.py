"""Time LibMultiLabel's XML-CNN, with its own loader, loss and optimiser, and print the seconds.

python -m benchmarks.peers.libmultilabel_peer JOB.json

The steps run in a bare loop, so Lightning's overhead is not counted against it.
"""

import json
import sys
import time
from pathlib import Path

import torch
from libmultilabel.nn.data_utils import UNK, get_dataset_loader
from libmultilabel.nn.nn_utils import init_model


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    options, classes = job["options"], list(range(job["headings"]))
    torch.set_num_threads(job["jobs"])
    torch.manual_seed(0)
    config = {
        "embed_dropout": 0,
        "post_encoder_dropout": options["dropout"],
        "filter_sizes": options["widths"],
        "num_filter_per_size": options["filters"],
        "num_pool": options["chunks"],
        "hidden_dim": options["bottleneck"],
    }
    vectors = torch.randn(job["words"], options["dimensions"]) / 4
    model = init_model("XMLCNN", config, classes, vectors, learning_rate=options["learning_rate"]).train()
    optimiser = model.configure_optimizers()
    word_numbers = {UNK: 1} | {word: word for word in range(job["words"])}

    def seconds(records: list[dict[str, list[int]]]) -> float:
        loader = get_dataset_loader(
            records,
            classes,
            torch.device("cpu"),
            max_seq_length=options["max_words"],
            batch_size=options["batch_size"],
            shuffle=True,
            data_workers=0,
            word_dict=word_numbers,
        )
        start = time.perf_counter()
        for number, batch in enumerate(loader):
            optimiser.zero_grad()
            model.training_step(batch, number).backward()
            optimiser.step()
        return time.perf_counter() - start

    seconds(job["records"][: options["batch_size"]])
    print(seconds(job["records"]))


if __name__ == "__main__":
    main()
