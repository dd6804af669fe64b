"""Finding and reading theme files, and remembering which theme was chosen."""

import re
from collections.abc import Mapping
from pathlib import Path

from sessionbrowser.base.atomic import make_private_folder, write_atomically
from sessionbrowser.base.config import Environment, Settings
from sessionbrowser.errors import ConfigError
from sessionbrowser.tui.shell.theme import Colors, readable

DEFAULT_THEME = "dark"
_COLOR = re.compile(r"#([0-9a-fA-F]{3}){1,2}")
_PACKAGE = Path(__file__).parents[2]
# A wheel holds the themes inside the package; a checkout has them beside it.
BUNDLED = _PACKAGE / "themes" if (_PACKAGE / "themes").is_dir() else _PACKAGE.parent / "themes"


class Themes:
    """The bundled themes and a person's own. Each file is read when it is first wanted."""

    def __init__(
        self, environment: Environment, settings: Settings, client_colors: Mapping[str, str] | None = None
    ) -> None:
        self._settings, self._client_colors = settings, client_colors or {}
        self._own_folder = environment.config_dir / "themes"
        self._choice_file = environment.data_dir / "theme"
        self._bundled = _theme_files(BUNDLED)
        self._own = _theme_files(self._own_folder)
        self._loaded: dict[str, Colors] = {}

    def get(self, name: str) -> Colors:
        if name not in self._loaded:
            if name in self._own:
                self._loaded[name] = self._read_own(name)
            elif name in self._bundled:
                self._loaded[name] = self.bundled(name)
            else:
                names = ", ".join(self._bundled | self._own)
                raise ConfigError(f"{self._settings.file}: theme must be one of {names}, not {name!r}.")
        return self._loaded[name]

    def bundled(self, name: str) -> Colors:
        file = Settings.load(self._bundled[name])
        return self._with_clients(name, file.get("dark", True), _read_colors(file))

    def _with_clients(self, name: str, dark: bool, values: dict[str, str]) -> Colors:
        """A client that the theme does not name has its own colour, made to suit the backgrounds."""
        own = {
            f"client-{client}": readable(color, values, dark)
            for client, color in self._client_colors.items()
            if _COLOR.fullmatch(color)
        }
        return Colors(name, dark, own | values)

    def load_all(self) -> tuple[list[Colors], list[str]]:
        """The themes that can be used, and what is wrong with the others."""
        good, problems = [], []
        for name in self._bundled | self._own:
            try:
                good.append(self.get(name))
            except ConfigError as error:
                problems.append(str(error))
        return good, problems

    def own_problems(self) -> list[str]:
        return self.load_all()[1] if self._own else []

    def chosen(self) -> str:
        """The palette's last choice, unless `theme` in config.toml has changed since."""
        configured = self._settings.get("theme", DEFAULT_THEME)
        try:
            name, configured_then = self._choice_file.read_text(encoding="utf-8").splitlines()
        except (OSError, ValueError):
            return configured
        return name if configured_then == configured and name in self._bundled | self._own else configured

    def remember(self, name: str) -> None:
        make_private_folder(self._choice_file.parent)
        configured = self._settings.get("theme", DEFAULT_THEME)
        write_atomically(self._choice_file, f"{name}\n{configured}\n".encode())

    def _read_own(self, name: str) -> Colors:
        file = Settings.load(self._own[name])
        base_name = file.get("extends", DEFAULT_THEME if file.get("dark", True) else "light")
        if base_name not in self._bundled:
            raise file.error("extends", f"one of {', '.join(self._bundled)}")
        base = Settings.load(self._bundled[base_name])
        values = _read_colors(base)
        return self._with_clients(
            name, file.get("dark", base.get("dark", True)), values | _read_colors(file, values)
        )


def _theme_files(folder: Path) -> dict[str, Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError:
        return {}
    return {path.stem: path for path in paths if path.suffix == ".toml" and not path.name.startswith(".")}


def _read_colors(file: Settings, base: dict[str, str] | None = None) -> dict[str, str]:
    colors = {}
    for table_name in file.values:
        if table_name in ("dark", "extends"):
            continue
        if not isinstance(file.values[table_name], dict):
            raise ConfigError(
                f"{file.file}: {table_name} is not a setting. Colours go in tables, as [colors]."
            )
        table = file.table(table_name)
        for field, value in table.values.items():
            name = field if table_name == "colors" else f"{table_name}-{field}"
            if base and name not in base and table_name != "client":
                raise ConfigError(f"{file.file}: {table_name}.{field} is not a colour that themes have.")
            if not isinstance(value, str) or not _COLOR.fullmatch(value):
                raise table.error(field, 'a colour such as "#82aaff"')
            colors[name] = value if len(value) == 7 else "#" + "".join(digit * 2 for digit in value[1:])
    return colors
