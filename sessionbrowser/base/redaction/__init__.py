"""Finding secrets in text, and replacing them.

A secret is given away by its shape (`keys`), its place (`places`) or its name (`assignments`).
Redact before cutting or shortening: half a secret may no longer look like one. A pattern runs only on a
text that holds its literal, and none can backtrack far, so time is linear.
"""

from sessionbrowser.base.redaction.redactor import MARK, Redactor, find_secrets, safe_line, safe_title
from sessionbrowser.base.redaction.secret import Secret

__all__ = ["MARK", "Redactor", "Secret", "find_secrets", "safe_line", "safe_title"]
