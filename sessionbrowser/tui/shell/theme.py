"""The colours of one theme, by name, for CSS and for widgets that draw their own lines.

A name is a field of `themes/dark.toml` with its table in front: `muted` (the `[colors]` table has
no prefix), `match-background`, `speaker-user`, `code-keyword`, `diff-added-word`, `chart-1`, `heat-4`.

    color: $muted; border: round $border;               in CSS, and "$muted" in a Content style
    theme_colors(self).style("muted", on="cursor")      a Rich style, in render_line

A widget that caches strips clears them in `notify_style_update`, which a change of theme calls.
"""

from collections.abc import Mapping

from rich.style import Style
from textual.color import Color
from textual.theme import Theme

CHART_COLORS = tuple(f"chart-{number}" for number in range(1, 7))
HEAT_COLORS = tuple(f"heat-{number}" for number in range(5))

# The first prefix of a Pygments token's name that fits decides its colour.
_TOKEN_COLORS = (
    ("Token.Comment", "code-comment"),
    ("Token.Keyword.Type", "code-type"),
    ("Token.Keyword.Constant", "code-number"),
    (("Token.Keyword", "Token.Operator.Word", "Token.Name.Tag"), "code-keyword"),
    ("Token.Literal.Number", "code-number"),
    ("Token.Literal.String", "code-string"),
    (("Token.Name.Function", "Token.Name.Decorator", "Token.Name.Attribute"), "code-function"),
    (("Token.Name.Class", "Token.Name.Builtin", "Token.Name.Exception"), "code-type"),
    ("Token.Operator", "code-operator"),
    ("Token.Generic.Inserted", "diff-added"),
    ("Token.Generic.Deleted", "diff-removed"),
    (("Token.Generic.Heading", "Token.Generic.Subheading"), "diff-hunk"),
)

# Textual's own widgets take their colours from these variables.
_WIDGET_COLORS = {
    "text": "foreground",
    "text-muted": "muted",
    "text-disabled": "muted",
    "foreground-muted": "muted",
    "text-primary": "accent",
    "text-accent": "accent",
    "text-secondary": "secondary",
    "text-success": "success",
    "text-warning": "warning",
    "text-error": "error",
    "border-blurred": "border",
    "block-cursor-background": "cursor",
    "block-cursor-foreground": "bright",
    "block-cursor-blurred-background": "panel",
    "block-cursor-blurred-foreground": "foreground",
    "block-hover-background": "panel",
    "input-cursor-background": "accent",
    "input-cursor-foreground": "background",
    "input-selection-background": "cursor",
    "scrollbar": "border",
    "scrollbar-hover": "muted",
    "scrollbar-active": "accent",
    "scrollbar-background": "background",
    "scrollbar-background-hover": "background",
    "scrollbar-background-active": "background",
    "scrollbar-corner-color": "background",
}


class Colors:
    """`colors["muted"]` is `#rrggbb`."""

    def __init__(self, name: str, dark: bool, values: Mapping[str, str]) -> None:
        self.name, self.dark, self.values = name, dark, values
        self._styles: dict[object, Style] = {}

    def __getitem__(self, name: str) -> str:
        return self.values[name]

    def style(self, color: str | None = None, on: str | None = None, **attributes: bool) -> Style:
        """A Rich style from colour names: `style("accent", on="cursor", bold=True)`."""
        key = (color, on, *attributes.items())
        if key not in self._styles:
            plain = Style(color=color and self[color], bgcolor=on and self[on])
            words = [name if wanted else f"not {name}" for name, wanted in attributes.items()]
            self._styles[key] = plain + Style.parse(" ".join(words))
        return self._styles[key]

    def match(self, current: bool = False) -> Style:
        """Text that a search found. It is bold and underlined too, for terminals without colour."""
        on = "match-current" if current else "match-background"
        return self.style("match-text", on=on, bold=True, underline=True)

    def client(self, client: str) -> str:
        """The name of a client's colour. One that the theme does not know gets a chart colour."""
        name = f"client-{client}"
        return name if name in self.values else CHART_COLORS[sum(client.encode()) % len(CHART_COLORS)]

    @staticmethod
    def token(token_type: object) -> str:
        """The name of the colour for a Pygments token type."""
        name = str(token_type)
        return next((color for start, color in _TOKEN_COLORS if name.startswith(start)), "foreground")

    def textual_theme(self) -> Theme:
        return Theme(
            self.name,
            primary=self["accent"],
            secondary=self["secondary"],
            accent=self["accent"],
            warning=self["warning"],
            error=self["error"],
            success=self["success"],
            foreground=self["foreground"],
            background=self["background"],
            surface=self["surface"],
            panel=self["panel"],
            dark=self.dark,
            variables={**self.values, **{name: self[color] for name, color in _WIDGET_COLORS.items()}},
        )


def readable(color: str, values: Mapping[str, str], dark: bool) -> str:
    """The nearest colour of its hue that meets the WCAG contrast level that the theme's muted text does."""
    backgrounds = [_luminance(values[name]) for name in ("background", "surface", "panel", "cursor")]

    def contrast(text: str) -> float:
        own = _luminance(text)
        return min((max(own, other) + 0.05) / (min(own, other) + 0.05) for other in backgrounds)

    wanted = 7 if contrast(values["muted"]) >= 7 else 4.5
    hue, saturation, lightness = Color.parse(color).hsl
    while contrast(color) < wanted and 0.02 < lightness < 0.98:
        lightness += 0.02 if dark else -0.02
        color = Color.from_hsl(hue, saturation, lightness).hex.lower()
    return color


def _luminance(color: str) -> float:
    """As WCAG defines it."""
    linear = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in Color.parse(color).normalized
    ]
    return float(0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2])
