"""A small history with something in every chart."""

import random

from sessionbrowser.model import Todo
from tests.support.home import START

DAY = 86_400
TITLES = (
    "Fix the [/login] redirect loop",
    "Rate-limit the webhook retries",
    "Why is CI slow?",
    "修复支付页面的超时 🎉",
    "Move the invoices to a queue, and keep the old table readable until the end of the quarter",
    "Tidy the docs",
    "Upgrade the parser",
)


def add_busy_weeks(home):
    """Seven weeks up to START, of every client, with one model that has no price."""
    dice = random.Random(7)
    clients = ("claude-code", "codex", "claude-code", "gemini", "pi", "opencode")
    for number in range(24):
        start = START - (23 - number) * 2 * DAY + dice.randint(0, 30) * 3_600
        scribe = home.scribe(clients[number % 6], dice.choice(("shop", "shop", "api", "site")), start)
        scribe.prompt(TITLES[number % 7])
        for step in range(dice.randint(1, 9)):
            scribe.shell("make test", "output", failed=dice.random() < 0.2)
            if step % 2:
                scribe.edit("app.py", f"{step}\n", f"{step + 1}\n")
            scribe.wait(dice.choice((5, 40, 900)))
        scribe.reply("Done.")
    home.add_session("Ask the local model", model="home-made", start=START)
    home.add_session("Chat in my own agent", client="agent-cli", start=START)


def add_family(home):
    """A session with two models, todos, edits, a subagent and a fork. It is the latest."""
    parent = home.add_session("Fix the [/login] redirect loop", client="codex", model="gpt-5.5")
    fork = parent.fork()
    fork.prompt("Try a shorter cookie")
    fork.reply("Done.")
    fork.title("Try a shorter cookie")
    parent.wait(600)
    parent.prompt("Go on")
    helper = parent.subagent("Find the cookie code", "Where is the cookie set?", "In auth/session.py")
    helper.reply("In auth/session.py")
    parent.model = "gpt-5.4-mini"
    parent.shell("pytest", "1 failed", failed=True)
    parent.edit("auth/session.py", "keep\n", "clear\n")
    parent.edit("tests/test_[login].py", None, "def test(): ...\n")
    parent.shell("pytest", "2 passed")
    parent.todos(
        [
            Todo("Clear the [bold]cookie", "completed"),
            Todo("Add a test", "in_progress"),
            Todo("Tell QA", "pending"),
        ]
    )
    parent.reply("The cookie outlived the session.")
    return parent
