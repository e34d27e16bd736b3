import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from meshtag.kernels import build


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copy(Path(build.__file__).with_name("library.c"), tmp_path)
    monkeypatch.setattr(build, "_FOLDER", tmp_path)
    return tmp_path


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_library_of_other_sources_is_passed_over_and_replaced(folder):
    old = build.build()
    (folder / "more.c").write_text("int more(void) { return 1; }\n")
    assert not build.library_path().exists()
    assert [build.build()] == list(folder.glob("*.so")) != [old]


def test_a_failed_build_leaves_nothing(folder, monkeypatch):
    monkeypatch.setenv("CC", f'"{sys.executable}" -c "raise SystemExit(1)"')
    with pytest.raises(subprocess.CalledProcessError):
        build.build()
    assert not list(folder.glob("*.so"))
