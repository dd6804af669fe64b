from functools import cache

import anyio
import pytest
from mcp import Client

from sessionbrowser import Library
from sessionbrowser.mcp_server.server import SessionServer


class CurrentLibrary:
    """Building the tools' schemas costs more than most tests, so one server answers for every home."""

    library = None

    def __getattr__(self, name):
        return getattr(self.library, name)


CURRENT = CurrentLibrary()
server = cache(lambda: SessionServer(CURRENT))


class Agent:
    """Calls tools through the SDK's client, from the project `shop`."""

    def __init__(self, home):
        self.home, self.variables = home, {}

    def connected(self, action):
        async def run():
            with Library(self.home.environment(self.home.project(), **self.variables)) as library:
                CURRENT.library = library
                async with Client(server()) as client:
                    return await action(client)

        return anyio.run(run)

    def _call(self, tool, is_error, meta, arguments):
        result = self.connected(lambda client: client.call_tool(tool, arguments, meta=meta))
        [content] = result.content
        assert result.is_error == is_error, content.text
        return content.text

    def ask(self, tool, meta=None, **arguments):
        return self._call(tool, False, meta, arguments)

    def refusal(self, tool, **arguments):
        return self._call(tool, True, None, arguments)

    def tools(self):
        return self.connected(lambda client: client.list_tools()).tools


@pytest.fixture
def agent(home):
    return Agent(home)
