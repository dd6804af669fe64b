from sessionbrowser.model import Kind, Message, Todo, ToolCall
from sessionbrowser.repository.outline import Outline


def test_the_todos_are_the_last_list_shown_whenever_it_was_read():
    outline = Outline("id")
    for text, failed in (("later", False), ("refused", True), ("earlier", False)):
        call = ToolCall(text, "plan", failed=failed, todos=(Todo(text, "pending"),))
        outline.add(Message(Kind.TOOL, tool=call), text)
    outline.arrange([2, 0, 1])
    outline.summarise("client", "path", 0)
    assert outline.entries.todos == [Todo("later", "pending")]
