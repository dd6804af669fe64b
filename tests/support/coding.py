"""An agent that works in a real repository, on the same clock."""

from sessionbrowser.demo.scribes import scribe_for
from tests.support.repo import Repo

BASE = "import payments\n\npayments.connect()\n"
RETRY = """

def retry(call, times=3):
    for attempt in range(times):
        if result := call():
            return result
"""


def shop(home, name="app.py", text=BASE, project="shop"):
    repo = Repo(home.project(project))
    repo.write(name, text)
    repo.commit("Start")
    return repo


class Coder:
    def __init__(self, home, repo, client="claude-code", scribe=None):
        repo.now += 600
        seed = f"{repo.path.name}-{repo.now}"
        self.repo, self.scribe = (
            repo,
            scribe or scribe_for(client)(home.path, str(repo.path), repo.now, seed=seed),
        )
        self.id = self.scribe.id

    def turn(self, prompt, files=None, *commands):
        """`files` has each one's new text. A command comes with its output, or with what makes that."""
        self.scribe.now = max(self.scribe.now, self.repo.now + 120)
        self.scribe.prompt(prompt)
        self.scribe.reply("On it.", thinking=f"Thinking about: {prompt}")
        for name, text in (files or {}).items():
            self.scribe.edit(name, self.repo.read(name), text)
            self.repo.write(name, text)
        for command, effect in commands:
            self.repo.now = self.scribe.now + 14
            self.scribe.shell(command, (effect() or "") if callable(effect) else effect)
        self.scribe.now = max(self.scribe.now, self.repo.now)
        self.scribe.reply("Done.")
        self.repo.now = self.scribe.now
