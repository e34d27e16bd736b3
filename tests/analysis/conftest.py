import json

import pytest


@pytest.fixture
def summarize(run, toy_model, tmp_path):
    """Summarize a path, or a file with this text, on the toy vocabulary."""

    def call(source, *options, name="portfolio.csv"):
        if isinstance(source, str):
            (tmp_path / name).write_text(source, encoding="utf-8")
            source = tmp_path / name
        return run("summarize", source, "--model", toy_model, *options)

    return call


@pytest.fixture
def counts(summarize):
    """The counts by name and group."""

    def call(*arguments, **options):
        result = summarize(*arguments, "--format", "json", **options)
        assert result.exit_code == 0, result.stderr
        return {(row["name"], row["group"]): row["count"] for row in json.loads(result.stdout)}

    return call
