"""Where VS Code and the editors built on it keep a person's data, and how they name files."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sessionbrowser.base.config import Environment
from sessionbrowser.repository.fields import Json, as_object, as_text
from sessionbrowser.repository.formats import sqlite
from sessionbrowser.repository.formats.lenient_json import parse_object

VS_CODE = ("Code", "Code - Insiders", "Code - Exploration", "Code - OSS", "VSCodium", "VSCodium - Insiders")
EDITORS = (*VS_CODE, "Cursor", "Windsurf", "Positron", "Antigravity", "Kiro", "Trae")

_SETTINGS_FOLDERS = (".config", "Library/Application Support", "AppData/Roaming")
_ELSEWHERE = {  # Servers for remote work, and Flatpaks.
    "Code": (".vscode-server/data", ".vscode-remote/data", ".var/app/com.visualstudio.code/config/Code"),
    "Code - Insiders": (".vscode-server-insiders/data",),
    "Code - OSS": (".local/share/code-server", ".openvscode-server/data"),
    "VSCodium": (".vscodium-server/data", ".var/app/com.vscodium.codium/config/VSCodium"),
    "Cursor": (".cursor-server/data",),
    "Windsurf": (".windsurf-server/data",),
}


def user_folders(environment: Environment, editors: Sequence[str], below: str = "") -> list[Path]:
    """Each of these editors' `User` folders that exists, or the folder `below` it.

    Every system's place is tried, as the home may be a copy of another machine's.
    """
    home, variables = environment.home, ("VSCODE_APPDATA", "XDG_CONFIG_HOME", "APPDATA")
    bases = [*filter(None, map(environment.folder, variables)), *(home / name for name in _SETTINGS_FOLDERS)]
    places = [os.path.join(base, name) for base in filter(os.path.isdir, bases) for name in editors]
    places += [os.path.join(home, place) for name in editors for place in _ELSEWHERE.get(name, ())]
    if "Code" in editors and (portable := environment.folder("VSCODE_PORTABLE")):
        places.append(os.path.join(portable, "user-data"))
    folders = dict.fromkeys(os.path.join(place, "User", below) for place in places)
    return [Path(folder) for folder in folders if os.path.isdir(folder)]


def stored_item(database: str, key: str) -> Json:
    """One object in a `state.vscdb`, which also holds the person's logins. Empty if it cannot be read."""
    query = "SELECT CAST(value AS TEXT) FROM ItemTable WHERE key = ? COLLATE NOCASE"
    with suppress(sqlite.DatabaseError), sqlite.reading(database) as connection:
        for (value,) in connection.execute(query, (key,)):
            return parse_object(value)
    return {}


def path_of(uri: Any) -> str:
    """The path in a URI, which is text or an object. A remote one gives the path on its own machine."""
    if type(uri) is str:
        found = re.match(r"(?:([\w+.-]{2,})://([^/]*))?([^?#]*)", uri)
        scheme, host, path = (unquote(part or "") for part in found.groups()) if found else ("", "", "")
    else:
        scheme, host, path = (as_text(as_object(uri).get(name)) for name in ("scheme", "authority", "path"))
    if re.match(r"/[A-Za-z]:", path):
        return path[1].upper() + path[2:].replace("/", "\\")
    return f"//{host}{path}".replace("/", "\\") if scheme == "file" and host else path


def workspace_folder(about: Json) -> str | None:
    """From a `workspace.json`. A workspace of several folders gives the one that holds its file."""
    if folder := path_of(about.get("folder")):
        return folder
    file = path_of(about.get("workspace") or about.get("configuration"))
    return re.sub(r"[/\\][^/\\]*\Z", "", file) if file.endswith(".code-workspace") else None
