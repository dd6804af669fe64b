"""The one model that every store fills and every front end shows."""

from sessionbrowser.model.launch import Launch, Obstacle
from sessionbrowser.model.message import FileEdit, Kind, Message, Replacement, Todo, ToolCall, ToolKind
from sessionbrowser.model.session import Client, Problem, Session
from sessionbrowser.model.transcript import Transcript, Turn
from sessionbrowser.model.usage import Request, Tokens

__all__ = [
    "Client",
    "FileEdit",
    "Kind",
    "Launch",
    "Message",
    "Obstacle",
    "Problem",
    "Replacement",
    "Request",
    "Session",
    "Todo",
    "Tokens",
    "ToolCall",
    "ToolKind",
    "Transcript",
    "Turn",
]
