"""Scribes write made-up sessions as a client would. The demo, the tests and the benchmark use them."""

from __future__ import annotations

from importlib import import_module

from sessionbrowser.demo.scribes.scribe import Scribe


def scribe_for(client: str) -> type[Scribe]:
    """A client's scribe is `SCRIBE` in the module named after it."""
    scribe: type[Scribe] = import_module(f"{__name__}.{client.replace('-', '_')}").SCRIBE
    return scribe
