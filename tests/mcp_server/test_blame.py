from tests.support.coding import BASE, RETRY, Coder, shop


def test_an_agent_learns_why_lines_were_written(home, agent):
    repo = shop(home)
    coder = Coder(home, repo)
    coder.turn("Retry the payments", {"app.py": BASE + RETRY})
    coder.scribe.prompt("Have a subagent log them")
    helper = coder.scribe.subagent("Log", "Add logging", "Done")
    helper.edit("app.py", BASE + RETRY, logged := BASE + RETRY + "log_attempts(payments)\n")
    repo.write("app.py", logged)
    answer = agent.ask("session_blame", file="app.py", lines="7,10")
    assert "## Lines 7-9" in answer and "Reasoning: Thinking about: Retry the payments" in answer
    assert f"({coder.id}), turn 2\n- User's prompt: Have a subagent log them\n- Prompt: Add logging" in answer
    assert "There is no file" in agent.refusal("session_blame", file="nothing.py")
