"""A one-line text box for searching as one types."""

from textual.geometry import Size
from textual.widgets import Input


class SteadyInput(Input):
    """A key that is typed into it redraws the box alone."""

    @property
    def content_width(self) -> int:
        """Never under the box's own, as each change of it has the whole screen laid out again."""
        return max(super().content_width, self.size.width)

    def on_resize(self) -> None:
        self.virtual_size = Size(self.content_width, 1)
        self.mutate_reactive(Input.selection)  # Scrolls the cursor back into sight.
