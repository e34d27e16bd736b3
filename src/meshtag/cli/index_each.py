"""`meshtag index --each` and `--engine ray`: a file of results for each input file."""

import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from meshtag.cli.index_input import DASH, Tally
from meshtag.errors import UsageError
from meshtag.formats.cleaning import printable
from meshtag.progress import Progress


def index_each(
    files: Sequence[Path],
    folder: Path,
    *,
    model: Path | None,
    mesh: Path | None,
    on_ray: bool,
    address: str | None,
    jobs: int,
    settings: dict[str, Any],
) -> None:
    """`settings` are the other fields of a `Job`. Exits with 1 if a file or a record could not be read."""
    if not files or DASH in files or folder == DASH:
        raise UsageError("--each and --engine ray need files to read, and a folder for results as -o")

    from meshtag.scale.folder import Job, plan, run_locally, run_on_ray

    job = Job(
        model=str(model.absolute()) if model else None,
        mesh=str(mesh.absolute()) if mesh else None,
        **settings,
    )
    shards = plan(files, folder, job)
    earlier = [shard.finished() for shard in shards]
    waiting = [shard for shard, outcome in zip(shards, earlier, strict=True) if outcome is None]
    outcomes = list(filter(None, earlier))
    progress = Progress(visible=True)
    running = run_on_ray(waiting, job, jobs, address) if on_ray else run_locally(waiting, job, jobs)
    with closing(running):
        for outcome in progress.track(running, "indexing files", len(waiting)):
            outcomes.append(outcome)
            if outcome.failure:
                progress.note(f"meshtag: {printable(outcome.failure)}")
    tally = Tally()
    for outcome in outcomes:
        tally.indexed += outcome.indexed
        tally.without_headings += outcome.without_headings
        tally.skipped += outcome.skipped
        tally.warnings.update(outcome.warnings)
        for skip in outcome.skips:
            progress.note(f"meshtag: skipped {printable(skip)}")
    for note in dict.fromkeys(note for outcome in outcomes for note in outcome.notes):
        progress.note(f"warning: {printable(note)}")
    failed = sum(outcome.failure is not None for outcome in outcomes)
    progress.note(
        f"meshtag: files: {len(waiting) - failed:,} indexed, {len(shards) - len(waiting):,} finished before, "
        f"{failed:,} failed; {tally}"
    )
    if failed or tally.skipped:
        sys.exit(1)
