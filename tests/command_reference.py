"""`python -m tests.command_reference` writes the generated part of docs/commands.md again."""

import inspect
import re

import click

from sessionbrowser.cli.options import filter_options, json_option
from sessionbrowser.cli.program import program
from tests.support.recordings import CHECKOUT

PAGE = CHECKOUT / "docs" / "commands.md"
GENERATED = "<!-- Generated from the commands by `python -m tests.command_reference`. -->\n"


def commands(group=program, above=()):
    """Each command that does something, by its name: `list`, `tag add`."""
    context, found = click.Context(group), {}
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            found |= commands(command, (*above, name))
        elif not command.hidden:
            found[" ".join((*above, name))] = command
    return found


def options_of(command):
    return [option for option in command.params if isinstance(option, click.Option) and not option.hidden]


def options_added_by(decorator):
    return options_of(click.command()(decorator(lambda: None)))


FILTERS = options_added_by(filter_options)
(JSON,) = options_added_by(json_option)


def option_table(options):
    rows = ["| Option | Does |", "| --- | --- |"]
    for option in options:
        names, meaning = option.get_help_record(click.Context(program))
        meaning = re.sub(r"\s+\[x>=\d+\]", "", meaning)
        meaning = re.sub(r"\s+\[default: (.+)\]", r" The default is `\1`.", meaning)
        rows.append("| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{names}`", meaning)) + " |")
    return "\n".join(rows)


def section(name, command):
    options, shared = options_of(command), []
    for label, group in (("[FILTERS]", FILTERS), ("[--json]", [JSON])):
        names = {option.name for option in group}
        if names <= {option.name for option in options}:
            options = [option for option in options if option.name not in names]
            shared.append(label)
    arguments = command.collect_usage_pieces(click.Context(command))[1:]
    usage = " ".join([name, *arguments, *shared, *["[OPTIONS]"] * bool(options)])
    paragraphs = inspect.cleandoc(command.help).replace("\b\n", "").split("\n\n")
    description = " ".join(" ".join(paragraphs).split())
    return [f"### {name}", f"`{usage}`", description, *[option_table(options)] * bool(options)]


def page():
    parts = [
        "## The browser",
        "With no command, `sessionbrowser` opens the browser. Every command takes `--help`.",
        option_table(options_of(program)),
        "## Filters",
        "Without `--project`, all projects count. [Search](search.md#dates) lists the forms of a date.",
        option_table(FILTERS),
        "## Every command",
        *(part for name, command in commands().items() for part in section(name, command)),
    ]
    introduction = PAGE.read_text(encoding="utf-8").partition(GENERATED)[0]
    return introduction + GENERATED + "\n" + "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
