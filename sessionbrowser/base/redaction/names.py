"""What a name says of the value under it, and whether a value is more than a label."""

import re
from functools import lru_cache
from typing import Literal

from sessionbrowser.base.redaction.secret import PLACEHOLDER

# What it takes for a literal to be a secret. password: nothing. secret: that it is not short or a number.
# likely: that it is no plain word. maybe: that it looks random.
Sensitivity = Literal["password", "secret", "likely", "maybe"]

# One of these is in every name that has a sensitivity.
STEMS = ("pass", "pwd", "_pw", "psk", "secret", "token", "key", "auth", "cred", "_pat", "salt", "mnemonic")

_PASSWORD = r"pass_?(?:word|wd|phrase)s?|(?:db|user|admin|smtp|mail|ssh|store|key)_?pass|._pwd?|^psk|mnemonic"
_QUALIFIERS = (
    "api|access|secret|private|auth|signing|encryption|master|license|account|subscription|refresh|bearer|bot"
    "|client|shared|app"
)
_SECRET = rf"secret|(?:{_QUALIFIERS})_?(?:key|token)s?"
_VAGUE = r"token|._key|(?:^|_)(?:pass|pwd|auth|authorization|cred(?:ential)?s?|secrets|salt)"
_HARMLESS = re.compile(
    r"(?:public|publishable|page|next|continuation|cache|sort|primary|foreign|partition|idempotency|storage)"
    r"_?(?:key|token)|existing_secret|^(?:old)?_pwd$"
)
# A word that makes a name speak about a secret, as in PASSWORD_FILE or token_url.
_ABOUT = re.compile(
    r"_(?:id|name|file|path|dir|url|uri|endpoint|arn|ref|env|var|header|prefix|suffix|type|kind|format|length"
    r"|len|size|count|limit|min|max|ttl|timeout|expir[a-z]+|at|version|algorithm|alg|method|mode|field|label"
    r"|pattern|regex|re|chars|policy|error|message|hash(?:er)?|digest|fingerprint|scope|audience|issuer|host"
    r"|provider|manager|class|param|location|region|usage|encoding|encryption|input|selector|alias)s?(?:_|$)"
)
_ENDING = re.compile(
    r"(?:_?\d+|_(?:prod|production|dev|test|staging|live|value|data|base|b64|old|new|admin|root|primary"
    r"|db|mysql|postgres|redis|smtp))+$"
)


@lru_cache(4096)
def sensitivity(name: str) -> Sensitivity | None:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|[-. ]", "_", name.strip("-_")).lower()
    words = _ENDING.sub("", words)
    if name == "PASS" or _HARMLESS.search(words):  # PASS is what a test runner prints.
        return None
    if re.search(rf"(?:{_PASSWORD})$", words) or (name.isupper() and words.endswith("_pass")):
        return "password"
    if re.search(rf"(?:{_SECRET})$", words):
        return "secret"
    if re.search(rf"(?:{_VAGUE})$", words):
        return "secret" if name.isupper() and words.endswith("_token") else "maybe"
    if name.endswith("_PAT"):
        return "maybe"
    # The telling part may come first: API_KEY_OPENWEATHER.
    inner = re.search(rf"({_PASSWORD}|{_SECRET})(?=_)|(?:token|._key|^key)(?=_)", words)
    if not inner or (inner[0] == "key" and not name.isupper()) or _ABOUT.search(words, inner.end()):
        return None
    return "likely" if inner[1] else "maybe"


def kind_of(name: str) -> str:
    kinds = {"pass|pw|psk": "password", "token|auth|_pat": "token", "key": "key", "cookie": "cookie"}
    return next((kind for stems, kind in kinds.items() if re.search(stems, name.lower())), "secret")


_VERSION = re.compile(r"[~^>=v]{0,2}\d++(?:\.[\dx*]++){2}[\w.+-]{0,12}$")
_PATH_OR_SENTENCE = re.compile(r"\s|^(?:\.{0,2}|~)/[a-z._-]++(?:/|$)|://|\.[a-z]{2,4}$")
# A sentence about a password: "Password is required", "Enter your API key".
_LABEL = re.compile(r"(?i)(?:password|secret|token|\bkey)s?\b")
_LABEL_WORDS = re.compile(
    r"(?i)\b(?:is|are|the|an?|your|of|for|to|not|no|must|enter|new|old|current|confirm|forgot|reset|change"
    r"|invalid|missing|wrong|incorrect|required|api|access|client|show|hide|too|expired)\b"
)


def is_secret(value: str, level: Sensitivity) -> bool:
    """Whether a literal under a sensitive name is more than a label or a stand-in."""
    if len(value) < {"password": 3, "secret": 6}.get(level, 8) or PLACEHOLDER.match(value):
        return False
    if _is_name_of_secret(value, level) or _VERSION.match(value):
        return False
    if level in ("password", "secret"):
        is_label = " " in value and _LABEL.search(value) and _LABEL_WORDS.search(value)
        return not is_label and (level == "password" or not re.fullmatch(r"[\d_.,]{1,11}", value))
    if _PATH_OR_SENTENCE.search(value):
        return False
    if level == "likely" and re.search(r"\d", value) and re.search(r"[A-Za-z]", value):
        return True
    return looks_random(value)


def _is_name_of_secret(value: str, level: Sensitivity) -> bool:
    """Such as "OPENAI_API_KEY", or "access_token" as the value of ACCESS_TOKEN."""
    shape = r"[A-Z]++(?:_[A-Z]++)++"
    if level != "password":
        shape += r"|(?i:x-[a-z-]++|(?:access|refresh|auth|csrf|id|api|client)[-_]?(?:token|key|secret))"
    return bool(re.fullmatch(shape, value) and sensitivity(value[-80:]))


def looks_random(value: str) -> bool:
    """Letters and digits take turns, or it is one long run. `gpt4o-mini` and `Key128Bit` are words."""
    if re.fullmatch(r"[A-Za-z0-9+/=]{32,}|\d{14,}|(?=\D*\d)[a-z0-9]{16,}", value):
        return not re.fullmatch(r"(?:[A-Z]?[a-z]{2,}+/?)++", value)
    changes = len(re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)", value))
    changes += len(re.findall(r"[a-z][A-Z](?![a-z]{2})", value))
    return changes >= 3 or bool(re.search(r"[A-Za-z]\d{3,}[!@#$%]?$", value))
