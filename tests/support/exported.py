"""Sessions for the tests of exports and of the MCP tools."""

from sessionbrowser.model import Todo
from tests.support.secrets import ANTHROPIC, AWS, GITHUB, JWT, KEY_LINES, PASSWORD, PRIVATE_KEY

SECRETS = (ANTHROPIC, AWS, GITHUB, JWT, PASSWORD, *KEY_LINES)
BEFORE = (
    "def sign_out(request):\n    session = request.session\n    session.clear()\n"
    '    return redirect("/login")\n'
)
AFTER = BEFORE.replace(
    '    return redirect("/login")\n',
    '    response = redirect("/login")\n    response.delete_cookie("sid")  # It outlives the session.\n'
    "    return response\n",
)


def login_session(home, **options):
    """Three turns, with a read, an edit, a failed command and todos."""
    scribe = home.scribe(**options)
    scribe.prompt("Login loops after sign-out. Find out why.")
    scribe.read("auth/views.py", BEFORE)
    scribe.reply("## Cause\n\nThe **cookie** outlives the session.", thinking="Perhaps a stale cookie.")
    scribe.prompt("Fix it")
    scribe.todos([Todo("Clear the cookie", "completed"), Todo("Add a regression test", "pending")])
    scribe.edit("auth/views.py", BEFORE, AFTER)
    scribe.reply('It now calls:\n\n```python\nresponse.delete_cookie("sid")\n```')
    scribe.prompt("Run the tests")
    scribe.shell("pytest -q", "1 failed, 41 passed in 2.31s", failed=True)
    scribe.reply("One test still expects the old redirect.")
    scribe.title("Fix the login loop")
    return scribe


def leaky_session(home, **options):
    """A secret in every field that can hold one."""
    scribe = home.scribe(branch=f"fix/{AWS}", **options)
    scribe.prompt(f"Deploy with {ANTHROPIC} please")
    scribe.shell(f"{'echo deploy; ' * 11}use {GITHUB}", f"deploy key:\n{PRIVATE_KEY}")
    scribe.edit(f"keys/{AWS}.env", "A=1\n", f"A=1\nDB_PASSWORD={PASSWORD}\n")
    if "todos" in scribe.can:
        scribe.todos([Todo(f"Rotate {GITHUB}", "pending")])
    scribe.reply(f"Deploy done: postgres://app:{PASSWORD}@db/shop", thinking=f"The JWT is {JWT}")
    scribe.title(f"Deploy {GITHUB}")
    return scribe


def leaks(text):
    """Any piece of a secret that is long enough to tell."""
    pieces = (secret[at : at + 10] for secret in SECRETS for at in range(len(secret) - 9))
    return [piece for piece in pieces if piece in text][:3]
