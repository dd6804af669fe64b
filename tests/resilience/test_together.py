"""A browser, an MCP server and commands on one index, while every client writes."""

import json
import sys
import threading

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.support.home import CLIENTS
from tests.support.recordings import CHECKOUT
from tests.support.screen import browse, see
from tests.support.stored import everything, from_scratch

ROUNDS = 2


@pytest.mark.anyio
async def test_nobody_meets_a_lock_or_a_stale_answer(home):
    scribes = {client: home.add_session("Start", client=client) for client in CLIENTS}
    writing, stop = threading.Lock(), threading.Event()

    def write(client, word):
        with writing:
            scribes[client].prompt(f"Look for {word}")
            scribes[client].shell("grep", f"found output{word}")
        return scribes[client].id

    def chatter():
        while not stop.wait(0.2):
            for client in CLIENTS:
                write(client, "nothing")

    def commands(client):
        for round in range(ROUNDS):
            id = write(client, word := f"{client[:2]}needle{round}")
            run = home.spawn("search", f'"output{word}"', "--json")
            assert (run.returncode, run.stderr) == (0, "")
            assert [hit["session"]["id"] for hit in json.loads(run.stdout)] == [id]

    def rebuild():
        run = home.spawn("index", "--rebuild")
        assert (run.returncode, run.stderr) == (0, "")

    async def agent():
        variables = home.variables | {"PYTHONPATH": str(CHECKOUT)}
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "sessionbrowser", "mcp"], env=variables, cwd=home.project()
        )
        async with Client(server) as connection:
            for number, client in enumerate(CLIENTS):
                id = write(client, word := f"asked{number}")
                answer = await connection.call_tool("session_search", {"query": f'"output{word}"'})
                assert not answer.is_error and id in answer.content[0].text

    async with browse(home, library=home.library(auto_refresh=False)) as pilot:
        (clients := threading.Thread(target=chatter)).start()
        try:
            async with anyio.create_task_group() as group:
                group.start_soon(agent)
                group.start_soon(anyio.to_thread.run_sync, rebuild)
                for client in ("claude-code", "codex", "opencode"):
                    group.start_soon(anyio.to_thread.run_sync, commands, client)
        finally:
            stop.set()
            clients.join()
        scribes["pi"].title("The last word")
        await see(pilot, "The last word")
        assert [notice.message for notice in pilot.app._notifications] == []
    assert everything(home.library(), ["nothing", "grep"]) == from_scratch(home, ["nothing", "grep"])
