import pytest

from meshtag.errors import InputError, UsageError
from meshtag.experiments.recipe import bundled_names, find_recipe, read_recipe
from meshtag.models.options import parse_options
from meshtag.models.registry import method_class

RUN = '[runs.a]\nmethod = "frequency"\n'


def test_recipes_are_found_by_name_or_path(tmp_path):
    assert bundled_names() == ["bhat", "bhat-small", "yu", "yu-small"]
    assert (
        find_recipe("Yu-small") == find_recipe("yu-small.toml") == find_recipe(str(find_recipe("yu-small")))
    )
    with pytest.raises(UsageError, match="did you mean bhat"):
        find_recipe("baht")
    with pytest.raises(InputError, match="No such file"):
        read_recipe(find_recipe(str(tmp_path / "none.toml")))


@pytest.mark.parametrize("name", bundled_names())
def test_bundled_recipes_set_real_options_and_report_every_run(name):
    pytest.importorskip("torch")
    recipe = read_recipe(find_recipe(name))
    for run_name, run in recipe.runs.items():
        if run.method:
            parse_options(method_class(run.method).Options, recipe.settings(run_name))
    assert {run for table in recipe.tables for run in table.runs} == set(recipe.runs)


def test_a_file_saved_on_windows_reads_the_same_and_gets_a_table(tmp_path):
    path = tmp_path / "recipe.toml"
    path.write_text(RUN, encoding="utf-8-sig", newline="\r\n")
    assert read_recipe(path).tables[0].runs == ["a"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "missing required field `runs`"),
        ("[runs.a\n", "line 1"),
        ("format_version = 2\n" + RUN, "format_version"),
        (RUN + "epochs = 3", "unknown field `epochs`"),
        (RUN + 'scores_of = "a"', "either method or scores_of"),
        (RUN + '[runs.b]\nscores_of = "b"', "unknown run 'b'"),
        (RUN + '[runs.b]\nscores_of = "a"\nset = { seed = 1 }', "trains nothing"),
        (RUN.replace("frequency", "ariadna"), "did you mean ariadne"),
        (RUN.replace(".a]", '."../a"]'), "lower-case letters"),
        (RUN + '[[tables]]\ntitle = ""\nruns = ["a"]\nmetrics = ["p@101"]', "unknown metric 'p@101'"),
        (RUN + '[[findings]]\nclaim = ""\nrun = "a"\nagainst = "c"', "unknown run 'c'"),
        (
            RUN + '[runs.b]\nscores_of = "a"\nwithout_head = true\n'
            '[[findings]]\nclaim = ""\nrun = "a"\nagainst = "b"',
            "not scored on the same headings",
        ),
    ],
)
def test_a_faulty_recipe_is_refused_with_its_file_and_cause(tmp_path, text, message):
    path = tmp_path / "recipe.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=message) as refusal:
        read_recipe(path)
    assert refusal.value.path == str(path)
