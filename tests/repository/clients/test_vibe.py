import json
import shutil

from sessionbrowser.model import Tokens

SESSIONS = ".vibe/logs/session"


def test_a_turn_under_way_is_read_from_the_journal(home):
    home.add_recording("vibe-3.0.2")
    library = home.library()
    assert library.session("4c2d2628").user_prompts == 3
    entry = {"id": "new", "type": "message", "role": "user", "content": [{"type": "text", "text": "Ship it"}]}
    record = {"type": "projection_delta", "payload": {"delta": [{"op": "append_entry", "entry": entry}]}}
    (journal,) = (home.path / SESSIONS).glob("unified/4c2d*/journal/*")
    journal.write_text(json.dumps(record) + "\n")
    assert library.session("4c2d2628").user_prompts == 4


def test_a_compacted_session_does_not_count_its_parent_s_totals(home):
    home.add_recording("vibe-2.18.4")
    (file,) = (home.path / SESSIONS).glob("*_3a57fecb/meta.json")
    stats = {"session_prompt_tokens": 3800 + 50, "session_completion_tokens": 128 + 5}
    file.write_text(json.dumps(json.loads(file.read_text()) | {"stats": stats}))
    assert home.library().session("3a57fecb").tokens == Tokens(50, 5)


def test_its_settings_can_choose_another_folder(home):
    home.add_recording("vibe-1.3.5")
    shutil.move(home.path / SESSIONS, home.path / "chats")
    (home.path / ".vibe/config.toml").write_text('[session_logging]\nsave_dir = "~/chats"\n')
    assert len(home.library().sessions()) == 2
