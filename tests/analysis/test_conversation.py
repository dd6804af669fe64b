"""A conversation as plain text, and how it is cut down."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser.analysis.forks.conversation import BYTES_PER_TOKEN, NO_REPLY, retell


def transcript_of(home, scribe):
    return home.library().transcript(scribe.id)


def told(home, scribe, context=200_000, turns=None):
    transcript = transcript_of(home, scribe)
    retelling = retell(transcript, turns or len(transcript.turns), context)
    return [said.text for said in retelling.conversation], retelling.cuts


def long_session(home, turns=12, reply=300, output=4_000, compact_in=None):
    scribe = home.scribe()
    for turn in range(1, turns + 1):
        scribe.prompt(f"Prompt {turn}")
        scribe.shell(f"make {turn}", f"START{turn} " + "x" * output + f" END{turn}")
        scribe.reply(f"Reply {turn} " + "字" * (reply // 3))
        if turn == compact_in:
            scribe.compact("We chose SQLite.")
    return scribe


def test_a_call_is_a_line_and_then_what_the_line_leaves_out(home):
    scribe = home.scribe()
    scribe.prompt("Build it")
    scribe.shell("make\nmake test", "\x1b[31m```\nbroken", failed=True)
    scribe.reply("It is broken.", thinking="Hm")
    (_, answer), cuts = told(home, scribe)
    assert answer.startswith(
        "[Tool call (Bash): Run make make test · failed]\nInput:\n```\nmake\nmake test\n```\n"
    )
    assert answer.endswith("```\nbroken\n````\n\nIt is broken.") and "\x1b" not in answer and not cuts


def test_rewound_turns_injected_text_and_needless_summaries_are_left_out(home):
    scribe = home.add_session("First", "One.")
    scribe.prompt("Abandoned")
    scribe.reply("Never mind.")
    scribe.rewind()
    scribe.prompt("Second")
    scribe.inject("<system-reminder>Be brief</system-reminder>")
    scribe.reply("Two.")
    scribe.compact("A summary")
    scribe.prompt("Unanswered")
    assert told(home, scribe)[0] == ["First", "One.", "Second", "Two.", "Unanswered", NO_REPLY]


def test_a_summary_is_kept_when_the_store_has_nothing_older(home):
    scribe = home.scribe()
    scribe.compact("We chose SQLite.")
    scribe.prompt("Go on")
    scribe.reply("Going.")
    assert "We chose SQLite." in told(home, scribe)[0][1]


def test_tool_output_is_shortened_before_any_words_are_lost(home):
    texts, cuts = told(home, long_session(home), 15_000)
    assert cuts == ["tool input and output in turns 1–12 are cut to 1,000 characters"]
    assert all(part in texts[1] for part in ("START1", "characters left out", "END1", "Reply 1"))


def test_the_oldest_calls_lose_their_output_first(home):
    texts, cuts = told(home, long_session(home), 5_000)
    assert cuts[0] == "tool calls in turns 1–8 are one line each"
    assert texts[::2] == [f"Prompt {turn}" for turn in range(1, 13)]
    assert "make 8" in texts[15] and "START8" not in texts[15] and "START9" in texts[17]


@pytest.mark.parametrize("compact_in", [3, 11])
def test_the_first_prompt_and_a_summary_stand_in_for_dropped_turns(home, compact_in):
    texts, cuts = told(home, long_session(home, reply=3_000, compact_in=compact_in), 10_000)
    assert cuts[0] == f"of turns 1–8 only the first prompt and the summary from turn {compact_in} are kept"
    assert texts[::2] == ["Prompt 1", "Prompt 9", "Prompt 10", "Prompt 11", "Prompt 12"]
    assert "turns 1–8" in texts[1] and "We chose SQLite." in texts[1]


def test_a_summary_from_after_the_cut_is_never_used(home):
    texts, _ = told(home, long_session(home, reply=3_000, compact_in=11), 10_000, turns=10)
    assert "SQLite" not in "".join(texts)


def test_one_turn_that_is_too_long_loses_its_middle(home):
    scribe = home.add_session("Write a book", "Once upon a time " + "字" * 50_000 + " The end.")
    (prompt, answer), cuts = told(home, scribe, 10_000)
    assert cuts == ["the middle of turn 1 is left out"]
    assert prompt == "Write a book" and answer.startswith("Once upon") and answer.endswith("The end.")


def test_whatever_the_context_it_fits_alternates_and_says_when_it_is_cut(home):
    transcript = transcript_of(home, long_session(home, reply=1_500, compact_in=5))

    @given(st.integers(500, 50_000), st.integers(1, 12))
    def check(context, turns):
        retelling = retell(transcript, turns, context)
        conversation = retelling.conversation
        assert [said.role for said in conversation] == ["user", "assistant"] * (len(conversation) // 2)
        assert all(said.text.strip() for said in conversation)
        assert sum(len(said.text.encode()) for said in conversation) <= context * BYTES_PER_TOKEN * 0.7
        assert conversation[-2].text == f"Prompt {turns}"
        assert bool(retelling.cuts) == (conversation != retell(transcript, turns, 10**9).conversation)

    check()
