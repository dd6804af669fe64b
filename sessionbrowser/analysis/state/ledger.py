"""What has been learnt from the messages so far. It is small, and can be saved after any of them."""

from collections.abc import Sequence

from sessionbrowser.analysis.forks.handover_sections import bullets_in, sections
from sessionbrowser.analysis.state import episodes, failures, phrases, prose
from sessionbrowser.analysis.state.episodes import Stretch
from sessionbrowser.analysis.state.failures import Failure
from sessionbrowser.analysis.state.prose import Sentence
from sessionbrowser.base.text import fold, plural
from sessionbrowser.model import Kind, Message, Todo
from sessionbrowser.model.state.working_state import Item, Outcome, WorkingState

_MOST_ITEMS = 20
_ITEM_LENGTH = 240
_PENDING_TURNS = 20  # A passing remark that nobody took up for this long is no longer a plan.


class Ledger:
    def __init__(self) -> None:
        self.goal: Item | None = None
        self.task: Item | None = None
        self.summary: Item | None = None
        self.decisions: list[Item] = []
        self.pending: list[Item] = []
        self.errors: list[Failure] = []
        self.outcomes: list[Outcome] = []
        self.stretches: list[Stretch] = []
        self.files: dict[str, tuple[str, int, int]] = {}  # How it is shown, its last turn, and its edits.
        self.todo_turns: dict[str, int] = {}

        self.asked = False  # The last turn ended on a question, so a short prompt is only its answer.
        self.choice = ""  # That question, if it offered alternatives.
        self.unfinished = False  # The last turn was cut short, so a short prompt only steers its request.

        # The turn that is being read.
        self.current = Stretch(1, 1)
        self.last_reply: int | None = None  # Its position: it is read when the turn ends.
        self.answered = False  # No call came after that reply.

    def note_message(self, message: Message, position: int) -> None:
        """Any message. Its content is not needed."""
        if message.time and message.kind not in (Kind.NOTICE, Kind.UNKNOWN, Kind.COMMAND, Kind.SHELL):
            self.current.started, self.current.ended = self.current.started or message.time, message.time
        if message.kind in (Kind.REPLY, Kind.TOOL):
            self.answered = message.kind is Kind.REPLY
            self.last_reply = position if self.answered else self.last_reply
            self.errors = [failure for failure in self.errors if failure.kind != "request"]

    def note_prompt(self, message: Message) -> None:
        handed, turn, current = sections(message.text), message.turn, self.current
        self._inherit(handed, turn)
        said = prose.sentences(handed.get("goal", message.text))
        request = prose.request(said) or ("" if self.goal else prose.safe_text(message.text, 400))
        mistyped = message.kind is Kind.PROMPT and request.startswith("/") and prose.weight(request) == 1
        if not request or mistyped:
            return
        title, words = prose.title(said) or prose.shorten(request, 80), prose.keywords(request)
        follows = bool(phrases.FOLLOW_UP.search(next((each.folded for each in said if each.folded), "")))
        current.title, current.words = title, words[:20]
        if self.choice and not handed and 0 < len(words) <= 8 and not any(each.asks for each in said):
            _add(self.decisions, f"{prose.shorten(self.choice, 150)} → {request}", turn)
        current.announced = any(phrases.NEW_TOPIC.search(each.folded[:60]) for each in said[:2])
        current.stands_alone = len(words) >= 3 and not follows
        current.asks = any(each.asks or phrases.REQUEST.search(fold(each.text)) for each in said)
        current.reports_error = bool(phrases.PASTED_ERROR.search(message.text[:6_000]))
        stated = next((each for each in said if phrases.GOAL.match(each.folded)), None)
        if stated and self.goal and not stated.leads_in:
            self.goal = Item(prose.shorten(stated.text, 400), turn)
        elif self.goal is None or (len(prose.keywords(self.goal.text)) < 2 <= len(words) and turn <= 4):
            self.goal = Item(request, turn)
        elif self.task and self.unfinished and self.task.turn == turn - 1 and _only_steers(current):
            self.task = Item(prose.shorten(f"{self.task.text} → {request}", 400), self.task.turn)
        elif len(words) >= 4 or current.announced or (words and not (follows or self.asked)):
            self.task = Item(request, turn)
        for each in () if handed else said:
            if _states(each) and phrases.PROMPT_DECISION.search(each.folded):
                _add(self.decisions, prose.without_filler(each.text), turn)
            elif _states(each) and phrases.PROMPT_PENDING.search(each.folded):
                _add(self.pending, each.text, turn)

    def _inherit(self, handed: dict[str, str], turn: int) -> None:
        """A continuation opens with the state of the session that it continues."""

        def listed(name: str) -> list[str]:
            return list(map(_item_text, bullets_in(handed, name)))

        self.decisions += (Item(text, turn) for text in listed("decisions"))
        self.pending += (Item(text, turn) for text in listed("open_todos") + listed("also_pending"))
        self.errors += (Failure("command", text, turn) for text in listed("open_errors"))
        self.outcomes += (
            Outcome(text, turn, kind="tests" * text.startswith("Tests ")) for text in listed("already_done")
        )
        self.files |= {path: (_path_text(path), turn, 0) for path in listed("changed_files")}

    def note_reply(self, text: str, turn: int) -> None:
        if phrases.REPLY_DECISION.search(fold(text[:6_000]).replace("’", "'")):
            for each in prose.sentences(text):
                if _states(each) and phrases.REPLY_DECISION.search(each.folded):
                    _add(self.decisions, each.text, turn)

    def note_edit(self, paths: Sequence[str], turn: int) -> None:
        for path in paths:
            shown, _, edits = self.files.pop(path) if path in self.files else (_path_text(path), 0, 0)
            self.files[path] = shown, turn, edits + 1
        self.current.files = list(dict.fromkeys([*paths, *self.current.files]))[:20]
        self.errors = failures.after_edit(self.errors, list(paths))

    def note_test_run(self, run: Outcome) -> None:
        self.outcomes = [*(o for o in self.outcomes if (o.kind, o.turn) != (run.kind, run.turn)), run]

    def note_todos(self, texts: Sequence[str], turn: int) -> None:
        for text in texts:
            self.todo_turns.setdefault(_item_text(text), turn)

    def note_failed_request(self, message: Message) -> None:
        text = prose.shorten(prose.hide_secrets(message.text).strip().partition("\n")[0], 200)
        if text and not phrases.STOPPED.search(fold(text)):
            others = [failure for failure in self.errors if failure.kind != "request"]
            self.errors = [*others, Failure("request", text, message.turn, "request to the model")]

    def end_turn(self, last_reply: str, next_turn: int) -> None:
        said, current = prose.sentences(last_reply), self.current
        turn, gist = current.turn, prose.gist(said)
        if gist:
            self.summary = Item(gist, turn)
        outcome = said if self.answered else []
        self.unfinished = not (outcome and gist)
        self.asked = any(each.asks for each in said[-4:])
        self.choice = next((e.text for e in said[-2:] if e.asks and phrases.CHOICE.search(e.folded)), "")
        if outcome:
            current.answer_words = prose.keywords(gist)
            current.summary, current.summary_has_edits = gist, bool(current.files)
        done = " ".join(e.text for e in outcome if phrases.DONE.search(e.folded) and not _is_left(e))
        if done:
            done += " ".join(["", *current.files])
        self.pending = [
            item
            for item in self.pending
            if turn - item.turn <= _PENDING_TURNS and not (done and prose.share(item.text, done) >= 0.5)
        ]
        for each in filter(_states, outcome):
            if _is_left(each):
                _add(self.pending, each.text, turn)
            elif (
                phrases.DECISION_HEADING.match(each.heading)
                or phrases.OUTCOME_DECISION.search(each.folded)
                or phrases.REPLY_DECISION.search(each.folded)
            ):
                _add(self.decisions, each.text, turn)
        claims = [each.folded for each in outcome if not each.asks]
        fixed = any(phrases.FIXED.search(claim) and not phrases.NOT_FIXED.search(claim) for claim in claims)
        doubted = any(phrases.STILL_BROKEN.search(claim) for claim in claims)
        self.errors = failures.still_open(self.errors, turn, said_fixed=fixed and not doubted)
        episodes.add_turn(self.stretches, current)
        self.current, self.last_reply, self.answered = Stretch(next_turn, next_turn), None, False

    def state(self, session_id: str, turns: int, todos: Sequence[Todo], max_episodes: int) -> WorkingState:
        """Call `end_turn` first."""
        listed = [
            Item(text, self.todo_turns.get(text, turns), "in progress" * (todo.status == "in_progress"))
            for todo in todos
            if todo.status in ("pending", "in_progress") and (text := _item_text(todo.text))
        ]
        remarks = [item for item in self.pending if all(prose.share(t.text, item.text) < 0.5 for t in todos)]
        return WorkingState(
            session_id,
            turns,
            goal=self.goal,
            task=self.task if self.task and self.goal and self.task.turn > self.goal.turn else None,
            summary=self.summary,
            episodes=episodes.episodes(self.stretches, max_episodes),
            decisions=tuple(self.decisions),
            pending=(*listed, *remarks),
            files=tuple(
                Item(shown, turn, plural(edits, "edit") * (edits > 1))
                for shown, turn, edits in reversed(self.files.values())
            ),
            errors=tuple(Item(failure.text, failure.turn, failure.subject) for failure in self.errors),
            outcomes=tuple(self.outcomes),
        )


def _item_text(text: str) -> str:
    return prose.safe_text(text, _ITEM_LENGTH)


def _path_text(path: str) -> str:
    return prose.hide_secrets(path).replace("\n", " ")


def _only_steers(turn: Stretch) -> bool:
    return 0 < len(turn.words) <= 5 and not turn.announced


def _states(sentence: Sentence) -> bool:
    is_whole = prose.weight(sentence.folded) >= (2 if sentence.heading else 3)
    return is_whole and not (sentence.asks or sentence.leads_in or phrases.HEDGE.search(sentence.folded))


def _is_left(sentence: Sentence) -> bool:
    marked = phrases.PENDING_HEADING.match(sentence.heading) or phrases.REPLY_PENDING.search(sentence.folded)
    return bool(marked) and not phrases.NOTHING_LEFT.search(sentence.folded)


def _add(items: list[Item], text: str, turn: int) -> None:
    """A restatement takes the place of what it restates, unless it only echoes it in the same turn."""
    text = prose.shorten(text, _ITEM_LENGTH)
    alike = [item for item in items if min(prose.share(item.text, text), prose.share(text, item.text)) >= 0.7]
    if not any(item.turn == turn and prose.share(text, item.text) == 1 for item in alike):
        items[:] = [*(item for item in items if item not in alike), Item(text, turn)][-_MOST_ITEMS:]
