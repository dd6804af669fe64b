"""Where Pi keeps its settings and sessions."""

from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.repository.fields import as_text
from sessionbrowser.repository.formats.documents import optional_object

AGENT_VARIABLE = "PI_CODING_AGENT_DIR"
SESSIONS_VARIABLE = "PI_CODING_AGENT_SESSION_DIR"


def project_folder_name(project: str) -> str:
    bare = project[1:] if project.startswith(("/", "\\")) else project
    return "--" + bare.translate(str.maketrans("/\\:", "---")) + "--"


def agent_folder(environment: Environment) -> Path:
    return environment.folder(AGENT_VARIABLE) or environment.home / ".pi" / "agent"


def chosen_folder(environment: Environment) -> Path | None:
    """The folder that replaces the usual one. A project's settings come before the person's."""
    if chosen := environment.folder(SESSIONS_VARIABLE):
        return chosen
    for folder in (environment.cwd / ".pi", agent_folder(environment)):
        if setting := as_text(optional_object(folder / "settings.json").get("sessionDir")):
            return environment.path(setting.replace("\0", ""))
    return None
