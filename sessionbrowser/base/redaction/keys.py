"""Keys that their shape gives away."""

import re
from collections.abc import Iterator
from functools import cache

from sessionbrowser.base.redaction.places import MARGIN
from sessionbrowser.base.redaction.secret import Secret

_ALNUM, _BASE64, _DOTTED = "A-Za-z0-9", r"\w+/=-", r"\w.=-"


def _run(least: int, characters: str = r"\w-") -> str:
    """At least so many characters, or fewer before the ellipsis of a title that was cut short."""
    return rf"(?:[{characters}]{{{least},}}+|[{characters}]{{4,}}+(?=…|\.\.\.$))"


def _hex(count: int) -> str:
    return rf"[0-9a-fA-F]{{{count}}}(?:-\w++)?\b"


# A kind, the prefixes that its keys start with, and what follows. Of two that match, the first names it.
_SHAPES = (
    ("Anthropic key", "sk-ant-", _run(8)),
    ("OpenRouter key", "sk-or-", _run(8)),
    ("OpenAI key", "sk-proj- sk-svcacct- sk-admin-", _run(8)),
    ("API key", "sk-", _run(16)),  # OpenAI's older shape, which many others took up.
    ("Stripe key", "sk_ rk_", rf"(?:live|test|prod)_{_run(10, _ALNUM)}"),
    ("API key", "sk_", _run(32, _ALNUM)),
    ("webhook secret", "whsec_", _run(20, _BASE64)),
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", _run(20)),
    ("GitLab token", "glpat- glrt- gldt- glptt- glcbt- glft- glffct- glimt-", _run(20, _DOTTED)),
    ("GitLab token", "glagent- gloas- glsoat- GR1348941", _run(20)),
    ("AWS key", "AKIA", _run(16, "A-Z0-9")),
    ("AWS key", "ASIA ABIA ACCA", r"[A-Z0-9]{16}\b"),
    ("AWS Bedrock key", "ABSK bedrock-api-key-", _run(28, _BASE64)),
    ("Google key", "AIza GOCSPX-", _run(24)),
    ("Google token", "ya29. 1//0", _run(30, _DOTTED)),
    ("Slack token", "xoxa- xoxb- xoxc- xoxd- xoxe- xoxe.xox xoxo- xoxp- xoxr- xoxs- xapp-", _run(10)),
    ("xAI key", "xai-", _run(32, _ALNUM)),
    ("NVIDIA key", "nvapi-", _run(20)),
    ("Hugging Face token", "hf_ api_org_", _run(30, _ALNUM)),
    ("Groq key", "gsk_", _run(30, _ALNUM)),
    ("Replicate token", "r8_", _run(30, _ALNUM)),
    ("Perplexity key", "pplx-", _run(30, _ALNUM)),
    ("API key", "csk- tvly- pcsk_ lsv2_ jina_ e2b_", _run(30)),  # Cerebras, Tavily, Pinecone, LangSmith
    ("npm token", "npm_", _run(30, _ALNUM)),
    ("PyPI token", "pypi-Ag", _run(30)),
    ("package registry token", "rubygems_ CLOJARS_ AKCp cmVmd", _run(44, _ALNUM)),
    ("Docker token", "dckr_pat_ dckr_oat_", _run(20)),
    ("SendGrid key", "SG.", rf"[\w-]{{16}}{_run(16, _DOTTED)}"),
    ("Brevo key", "xkeysib-", _run(40)),
    ("DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", _run(40)),
    ("Shopify token", "shpat_ shpss_ shpca_ shppa_", _hex(32)),
    ("Linear key", "lin_api_", _run(30)),
    ("Notion token", "ntn_ secret_", _run(40, _ALNUM)),
    ("Atlassian token", "ATATT3", _run(40, _BASE64)),
    ("Sentry token", "sntrys_ sntryu_", _run(40, _BASE64)),
    ("Grafana token", "glsa_ glc_ eyJrIjoi", _run(30, _BASE64)),
    ("Vault token", "hvs. hvb.", _run(24)),
    ("1Password secret", "ops_eyJ", _run(40, _BASE64)),
    ("1Password secret", "A3-", r"[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}"),
    ("Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", _run(40, _DOTTED)),
    ("Supabase key", "sbp_ sb_secret_", _run(30)),
    ("PlanetScale token", "pscale_", _run(32, _DOTTED)),
    ("Databricks token", "dapi", _hex(32)),
    ("Twilio key", "SK", _hex(32)),
    ("Mailgun key", "key-", _hex(32)),
    ("Heroku key", "HRKU-", _run(30)),
    ("Fly.io token", "fo1_ fm1a_ fm1r_ fm2_", _run(40, _BASE64)),
    ("Netlify token", "nfp_", _run(36, _ALNUM)),
    ("Tailscale key", "tskey-", _run(24)),
    ("Postman key", "PMAK-", _run(40)),
    ("Pulumi token", "pul-", _hex(40)),
    ("New Relic key", "NRAK- NRII-", _run(24)),
    ("Dynatrace token", "dt0c01.", _run(60, _DOTTED)),
    ("Sourcegraph token", "sgp_", _run(40)),
    ("Figma token", "figd_", _run(36)),
    ("Alibaba key", "LTAI", _run(16, _ALNUM)),
    ("OpenShift token", "sha256~", _run(40)),
    ("Airtable token", "pat", rf"[{_ALNUM}]{{14}}\.{_hex(64)}"),
    ("Square token", "sq0atp- sq0csp-", _run(22)),
    ("Facebook token", "EAAM EAAC", _run(100, _ALNUM)),
    ("age key", "AGE-SECRET-KEY-", _run(30)),
    # "-----BEGIN " and then "PRIVATE", "RSA PRIVATE", "EC PRIVATE" or "OPENSSH", in base64.
    ("private key", "LS0tLS1CRUdJTiB", rf"(?:QUklW|SU0EgUFJJ|FQyBQUk|PUEVOU1NI){_run(20, _BASE64)}"),
    ("JWT", "eyJ", r"[\w-]{8,}+(?:\.[\w-]*+){0,4}"),
)
# Keys whose telling part is not at the start: a kind, that part, and the whole.
_MARKED = (
    ("API key", "_live_", rf"(?!pk_)[a-z]{{2,12}}_live_{_run(24, _BASE64)}"),
    ("API key", "_test_", rf"(?!pk_)[a-z]{{2,12}}_test_[{_ALNUM}]{{32,}}+"),
    ("token", "_pat_", rf"[a-z]{{2,12}}_pat_[{_ALNUM}]{{16}}[\w-]*+"),
    ("Azure secret", "Q~", r"[\w~.]{3}\dQ~[\w~.-]{31,34}"),
    ("Terraform token", ".atlasv1.", rf"[{_ALNUM}]{{14}}\.atlasv1\.{_run(50, _DOTTED)}"),
    ("Telegram token", ":AA", r"\d{8,12}:AA[\w-]{32,}+"),
    ("Mailchimp key", "-us", r"[0-9a-f]{32}-us\d{1,2}\b"),
    ("Discord token", ".G", r"[MNO][\w-]{23,27}\.G[\w-]{5}\.[\w-]{27,}+"),
)
_ALL = (
    *((kind, each, re.escape(each), rest) for kind, starts, rest in _SHAPES for each in starts.split()),
    *((kind, literal, "", rf"(?!(?<=\\)[nrt]){whole}") for kind, literal, whole in _MARKED),
)
_WORDS = re.compile(r"[a-z]{1,15}\d{0,2}(?:[-_][a-z]{1,15}\d{0,2})++")  # sk-fading-circle-dot2


@cache
def _word(start: str, rest: str) -> re.Pattern[str]:
    """A word begins after an escape such as `\\n` or `%3D` too. With `start` first it is found quickly."""
    before = rf"(?<![A-Za-z0-9]{start})|(?<=\\[nrt]{start})|(?<=%[0-9A-F]{{2}}{start})"
    return re.compile(f"{start}(?:{before})(?:{rest})", re.ASCII)


def known_keys(text: str) -> Iterator[Secret]:
    for kind, _, start, rest in [shape for shape in _ALL if shape[1] in text]:
        for found in _word(start, rest).finditer(text):
            key = found[0].rstrip(".")
            if not _WORDS.fullmatch(key) and (kind != "JWT" or "." in key):
                yield Secret(found.start(), found.start() + len(key), kind)


_ARMOUR = re.compile(r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
_BODY = re.compile(r"[A-Za-z0-9+/=]{16}")
# A line of a key, perhaps behind a line number, a file name or a header; then a last, shorter one.
_CUT_BODY = re.compile(
    r"(?:(?s:.){0,100}?[A-Za-z0-9+/=]{40,}+)*+"
    r"(?:(?:\\[nr]|[^A-Za-z]){1,16}?[A-Za-z0-9+/=]{8,}+(?! [A-Za-z]))?"
)
_LONGEST_KEY = 20_000


# Whole lines of PEM or OpenSSH, as a hunk or a part of a file shows them. A digest has no capitals.
_KEY_LINE = r"(?=[a-z0-9+/]*+[A-Z])(?=[A-Z0-9+/]*+[a-z])(?:[A-Za-z0-9+/]{70}|[A-Za-z0-9+/]{64})(?=\r?$)"
_MIDDLE = re.compile(rf"(?m)\n{MARGIN}[ \t]*+({_KEY_LINE}(?:\r?\n{MARGIN}[ \t]*+{_KEY_LINE})++)")


def key_middles(text: str) -> Iterator[Secret]:
    """With neither end in sight it may as well be a certificate's, which is little loss."""
    for found in _MIDDLE.finditer(f"\n{text}"):
        if not text.endswith(("-----", "-----\r"), 0, max(found.start() - 1, 0)):
            yield Secret(found.start(1) - 1, found.end(1) - 1, "private key")


def private_keys(text: str) -> Iterator[Secret]:
    marks = list(_ARMOUR.finditer(text)) if "PRIVATE KEY" in text else []
    for number, mark in enumerate(marks):
        if mark[1] == "BEGIN":
            following = marks[number + 1] if number + 1 < len(marks) else None
            limit = following.start() if following else len(text)
            if following and following[1] == "END" and limit - mark.end() < _LONGEST_KEY:
                body = text[mark.end() : limit]
                if _BODY.search(body) or re.fullmatch(r"(?:\\n|\s)++[\w+/=]{4,}+(?:\\n|\s)*+", body):
                    yield Secret(mark.start(), following.end(), "private key")
            elif (rest := _CUT_BODY.match(text, mark.end(), limit)) and rest[0]:
                yield Secret(mark.start(), rest.end(), "private key")
        else:  # Its beginning may have been cut off.
            floor = max(marks[number - 1].end() if number else 0, mark.start() - _LONGEST_KEY)
            if (rest := _CUT_BODY.match(text[floor : mark.start()][::-1])) and len(rest[0]) > 40:
                yield Secret(mark.start() - rest.end(), mark.end(), "private key")
