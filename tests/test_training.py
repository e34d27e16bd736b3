from msgspec.structs import replace

from meshtag.progress import Progress
from meshtag.training import train
from tests import toy


def test_validation_records_that_are_also_in_training_are_counted(tmp_path, capsys):
    corpus, valid = toy.citations(50), toy.citations(8, seed=1)
    copies = [replace(citation, id=None, title=citation.title.upper()) for citation in corpus[:2]]
    train("frequency", corpus, valid, toy.VOCABULARY, tmp_path / "a", progress=Progress(visible=True))
    assert "also in the training data" not in capsys.readouterr().err
    train(
        "frequency", corpus, valid + copies, toy.VOCABULARY, tmp_path / "b", progress=Progress(visible=True)
    )
    assert "2 of the 10 validation records are also in the training data" in capsys.readouterr().err
