CHANGING = [
    "rm -rf build",
    "cd src && git mv a.py b.py",
    "sed -Ei 's/a/b/' app.py",
    "cat > notes.md <<'EOF'\nrm nothing\nEOF",
    "uv run ruff format .",
    "npx eslint . --fix",
    "npm install left-pad",
    "git checkout -- app.py",
    "git stash",
    "python3 - <<EOF\nopen('a', 'w')\nEOF",
]
LOOKING = [
    "grep -i 'rm ' app.py 2>/dev/null",
    "echo 'a > b' && sed -n 1,5p app.py",
    "cd /tmp && rm scratch",
    "cp app.py /tmp/app.py; pytest > /tmp/log 2>&1",
    "ruff format --check",
    "npm install",
    "git checkout main && git stash list",
]


def test_only_commands_that_change_the_project_s_files_are_named(home):
    scribe = home.scribe()
    for command in (*CHANGING, *LOOKING):
        scribe.prompt("Go on")
        scribe.shell(command, "")
    library = home.library()
    changes = library.provenance.unrecorded_changes(library.session(scribe.id))
    assert [change.turn for change in changes] == list(range(1, len(CHANGING) + 1))
