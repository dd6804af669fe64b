"""The one facade. Commands, screens and MCP tools are thin callers of `Library`."""

from sessionbrowser.library.carrying_on import CarryingOn
from sessionbrowser.library.counting import Counting
from sessionbrowser.library.demo import Demo
from sessionbrowser.library.exporting import Exporting
from sessionbrowser.library.hooks import Hooks
from sessionbrowser.library.keeping import Keeping
from sessionbrowser.library.linking import Linking
from sessionbrowser.library.live_search import LiveSearch
from sessionbrowser.library.organising import Organising
from sessionbrowser.library.resuming import Resuming
from sessionbrowser.library.reviewing import Reviewing
from sessionbrowser.library.setting_up import SettingUp
from sessionbrowser.library.state import State
from sessionbrowser.library.upkeep import Upkeep
from sessionbrowser.library.watching import Watching


class Library(
    CarryingOn,
    Counting,
    Demo,
    Exporting,
    LiveSearch,  # Early, as Counting has put their base, Finding, ahead of Linking.
    Hooks,
    Keeping,
    Linking,
    Organising,
    Watching,  # Python wants it here, next to the part that extends it.
    Resuming,
    Reviewing,
    SettingUp,
    State,
    Upkeep,
):
    """Every saved session of every client, and all that can be done with one.

    Wherever a session is wanted, its id, a unique prefix of that, `client:id` or a `Session` will do.
    Failures raise `SessionBrowserError`. One library may be used from several threads.
    """
