"""Compiles the optional kernels when a wheel is built. Without a compiler, the wheel is pure Python."""

import runpy
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            library = runpy.run_path(str(Path(self.root, "src/meshtag/kernels/build.py")))["build"]()
        except (OSError, subprocess.CalledProcessError) as error:
            self.app.display_warning(f"The kernels were not compiled, so indexing will be slower: {error}")
            return
        if version == "standard":
            build_data["artifacts"].append(f"/{library.relative_to(self.root).as_posix()}")
            build_data["pure_python"] = False
            build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
