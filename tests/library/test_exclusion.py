"""`exclude_projects`, as people write it."""

import json

import pytest

from sessionbrowser.errors import ConfigError


@pytest.fixture
def projects(home):
    for project in ("clients/acme", "clients/acme/api", "clients/acme-two"):
        home.add_session(f"Work on {project}", project=project)


@pytest.mark.parametrize(
    "rule",
    [
        *("*/acme/", "**/acme/**", "~/code/clients/acme/*", "~/code/clients/acme/", "acme", "clients/acme"),
        *("$HOME/code/clients/acme", "~/code/**/clients/acme", " ~/code/*/acme ", "~\\code\\clients\\acme"),
    ],
)
def test_every_spelling_hides_the_folder_and_what_is_below_it(home, projects, rule):
    home.configure(f"exclude_projects = ['{rule}']")
    assert [each.title for each in home.library(home.project()).sessions()] == ["Work on clients/acme-two"]


@pytest.mark.parametrize(
    "rule", ["", ".", "../acme", "!acme", "*/{a,b}", ".*acme.*", "$NOWHERE/acme", "~bob/x"]
)
def test_a_rule_that_cannot_be_understood_is_refused_by_name(home, rule):
    home.configure(f"exclude_projects = ['{rule}']")
    with pytest.raises(ConfigError) as refusal:
        home.library()
    assert f"the rule {rule!r}" in str(refusal.value)


def test_doctor_counts_what_each_rule_hides(home, projects):
    home.configure("exclude_projects = ['*/acme', '*/akme']")
    shown = home.run("doctor").stdout
    assert "*/acme: 2 sessions" in shown and "*/akme: 0 sessions" in shown
    assert json.loads(home.run("doctor", "--json").stdout)["exclusions"][0] == {
        "rule": "*/acme",
        "sessions": 2,
    }


@pytest.mark.parametrize("rule", ["/home/dev/clients/acme", "acme"])
def test_a_session_that_records_no_folder_is_hidden_by_where_it_is_filed(home, rule):
    for name in ("acme", "acme-api", "acmeology"):
        file = home.path / f".cursor/projects/home-dev-clients-{name}/agent-transcripts/{name}.jsonl"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps({"role": "user", "message": {"content": f"Plan {name}"}}) + "\n")
    home.configure(f"exclude_projects = ['{rule}', '项目']")
    assert [each.title for each in home.library().sessions()] == ["Plan acmeology"]
