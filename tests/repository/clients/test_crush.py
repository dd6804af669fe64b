import shutil

import pytest

from sessionbrowser import Filters
from sessionbrowser.model import Kind


def test_it_has_a_cost_but_no_tokens_and_a_failed_command_shows(home):
    home.add_recording("crush-0.46.1")
    library = home.library()
    (session,) = library.sessions()
    assert (session.tokens, session.cost_usd) == (None, pytest.approx(0.040248))
    calls = [message.tool for message in library.transcript(session).messages([Kind.TOOL])]
    assert [call.name for call in calls if call.failed] == ["edit", "bash"]


def test_without_its_list_it_is_found_in_another_client_s_project(home):
    home.add_recording("crush-0.46.1")
    shutil.rmtree(home.path / ".local/share/crush")
    shutil.move(home.path / "projects/logship/.crush", home.project())
    home.add_session("Fix the login")
    (session,) = home.library().sessions(Filters(client="crush"))
    assert session.project == str(home.project())
