"""Whatever is understood without click is understood as click would."""

import inspect
from unittest import mock

from click.testing import CliRunner
from hypothesis import example, given
from hypothesis import strategies as st

from sessionbrowser.cli import asking
from sessionbrowser.cli.program import program
from sessionbrowser.cli.shortcut import plain_command

FUNCTIONS = {"list": "list_sessions", "search": "search", "stats": "stats"}
OPTIONS = [["--json"], ["--all"], ["--limit", "5"], ["--client", "codex"], ["--from", "3d"], ["--to", "now"]]
WORDS = "--limit --project --agent --model --tag --file --by -h -- - -x --x 0 -1 ٣ ² webhook a=b".split()
PARTS = st.sampled_from([*OPTIONS, [""], ["two words"], *([word] for word in WORDS)])


def asked(command, run):
    """All the arguments that the command's function gets."""
    signature = inspect.signature(getattr(asking, FUNCTIONS[command]))
    with mock.patch.object(asking, FUNCTIONS[command]) as function:
        run()
    bound = signature.bind(*function.call_args.args, **function.call_args.kwargs)
    bound.apply_defaults()
    return bound.arguments


@given(st.sampled_from(list(FUNCTIONS)), st.lists(PARTS, max_size=4))
@example("stats", [["--client", "codex"], ["--json"]])
@example("search", [["two words"], ["--limit", "5"], ["--tag", "-x"], ["webhook"]])
@example("search", [["webhook"], ["--tag", "--x"]])
@example("list", [["--all"], ["--from", "3d"], ["--to", "now"]])
def test_click_agrees(command, parts):
    arguments = [command, *(word for part in parts for word in part)]
    if plain := plain_command(arguments):
        assert asked(command, plain) == asked(command, lambda: CliRunner().invoke(program, arguments))


def test_it_takes_the_usual_and_leaves_the_rest():
    assert plain_command(["search", "webhook", "retries", "--limit", "5", "--project", ".", "--json"])
    for arguments in (["search"], ["search", "-x"], ["list", "--help"], ["list", "--limit", "-1"], ["show"]):
        assert plain_command(arguments) is None
