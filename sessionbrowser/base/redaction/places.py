"""Secrets that their place gives away: in a URL, a command, a file's format or a sentence."""

import re
from collections.abc import Iterator
from functools import cache

from sessionbrowser.base.redaction.secret import PLACEHOLDER, Secret

_QUOTED = r"""(?:'([^'\n]{1,200})'|\\?"([^"\n]{1,200}?)\\?")"""
_ARGUMENT = rf"""(?:{_QUOTED}|(?!-)([^\s'"\\`]{{1,200}}))"""
_SAID = r"""(?: is|\*{0,2}[:：]\*{0,2}) ?["'`]?(?=[\w+/-]{0,60}\d[A-Za-z0-9])([A-Za-z0-9][\w+/=-]{15,}+)"""
# After "is", only a value with a digit: a plain word there is usually prose.
_SAID_IN_CJK = (
    r"""(?: ?[:：=]|[是为為は](?= ?[!-~]{0,60}\d)) ?["'`]?([!#-&*+\--:=?-Z^_a-z~]{6,200}+)(?![(\[])"""
)
_IN_CONNECTIONS = ("Password=", "Pwd=", "PWD=")


def _option(program: str, flag: str) -> tuple[str, str]:
    return program, rf"{program}[^\n|;]{{0,200}}?(?<= ){flag}{_ARGUMENT}"


# By kind: a literal, and a pattern whose last group is the secret.
_PLACES = {
    "password": (
        (
            "://",
            r"""://[^\s:/?#"'<>]{0,100}+:(?!\d{1,5}[/?#…])([^\s"'<>]{1,200})(?:(?<!/)@(?=[\w\[$%{])|…)""",
        ),
        (  # With spaces. After a port or a host's name, they would be words of a sentence.
            "://",
            r"""://(?!localhost:)[\w%+-]{0,100}+:(?!\d{1,5}\W)"""
            r"""((?:[^\s"'<>/@]{1,60}+ ){1,7}+[^\s"'<>/]{1,60})@\w""",
        ),
        ("@tcp(", r"""(?<![\w.-])[\w.-]{1,60}+:([^\s"']{1,200})@tcp\("""),  # Go's MySQL driver
        ("jdbc:oracle", r"jdbc:oracle:\w{1,10}:\w{1,60}/([^\s@]{1,200})@"),
        (":5432:", r"(?m):5432:[\w*-]{1,63}:[\w*.-]{1,63}:(\S{1,200})\r?$"),  # .pgpass
        ("login ", r"login \S{1,100}\s{1,20}password (\S{1,200})(?=\s*+$|\r?\n)"),  # .netrc
        *(
            (name, rf"""(?<![\w-]){name}([^;"'\n]{{1,200}});(?=[\w ]{{1,40}}=|["']|$)""")
            for name in _IN_CONNECTIONS
        ),
        ("etPassword(", rf"etPassword\({_QUOTED}\)"),
        ("smbclient", r"smbclient [^\n|;]{0,200}?-U ?[\w.\\/-]{1,60}%(\S{1,200})"),
        ("requirepass ", rf"(?m)(?:^|--)requirepass {_ARGUMENT}"),
        ("curl", r"""curl\b[^|;]{0,300}? (?:-u|--user)[ =]?(["'])[^\s:"']{0,100}+:([^\n]{1,200}?)\1"""),
        ("curl", r"""curl\b[^|;]{0,300}? (?:-u|--user)[ =]?[^\s:"']{0,100}+:([^\s"']{1,200})"""),
        *(_option(program, "-p") for program in ("mysql ", "mysqldump ", "mysqladmin ", "mariadb ", "7z ")),
        *(_option(program, "-p ") for program in (" login ", "mongosh ", "mongodump ", "mongo -")),
        ("sshpass", rf"sshpass -p ?{_ARGUMENT}"),
        _option("redis-cli ", "-a "),
        _option("sqlcmd ", "-P ?"),
        _option("zip ", "-P "),
        _option("ldapsearch ", "-w "),
        _option("keytool ", "-storepass "),
        _option("keytool ", "-keypass "),
        _option("openssl ", "(?:-k |pass:)"),
        ("htpasswd", rf"htpasswd -(?=\w{{0,4}}b)(?:\w{{0,4}}n\w{{0,4}}|\w{{1,5}} \S++) \S++ {_ARGUMENT}"),
        ("sudo -S", rf"echo {_ARGUMENT} ?\| ?sudo -S"),
        ("-stdin", rf"echo (?:-n )?{_ARGUMENT} ?\|[^\n|]{{0,200}}--password-stdin"),
        ("chpasswd", r"""echo ["']?[\w.-]{1,60}:([^\n]{1,200}?)["']? ?\| ?(?:sudo )?chpasswd"""),
        ("-SecureString", rf"ConvertTo-SecureString (?:-String )?{_QUOTED}"),
        ("IDENTIFIED", rf"IDENTIFIED (?:WITH \w{{1,40}} )?BY {_QUOTED}"),
        ("identified by", rf"identified by (?=')(?:{_QUOTED})(?=;)"),
        (" password '", rf"(?i:with|encrypted|login) password {_QUOTED}"),
        *(
            (call, rf"""{re.escape(call)}["'][^"'\n]{{1,100}}["'], ?{_QUOTED}\)""")
            for call in ("auth=(", "BasicAuth(", ".login(")
        ),
        *((name, name + _SAID_IN_CJK) for name in ("密码", "密碼", "口令", "パスワード")),
    ),
    "password hash": (
        ("$", r"(\$(?:[156y]|2[abxy]|apr1|argon2id?)\$(?:[\w./=,+]{1,40}+\$){1,3}+[\w./+]{22,}+)"),
    ),
    "token": (
        ("://", r"(?<!ssh)://([A-Za-z0-9_-]{24,200}+)@"),
        ("api.telegram", r"api\.telegram\.org/bot(\d{1,20}:[\w-]{20,}+)"),
        ("Bearer ", r"Bearer (?=[\w.~+/=-]{0,40}\d)([\w.~+/=-]{12,}+)"),
        ("vault login ", r"vault login ([\w.-]{20,}+)"),
        ("cargo login ", r"cargo login (\w{20,}+)"),
        ("_session=", r"_session=([\w%+/=.-]{32,}+)"),
        ("令牌", "令牌" + _SAID_IN_CJK),
    ),
    "webhook": (
        ("hooks.slack", r"hooks\.slack\.com/\w{1,20}/([\w/+]{20,}+)"),
        ("discord", r"discord(?:app)?\.com/api/webhooks/\d{1,30}/([\w-]{20,}+)"),
        ("webhook.office", r"webhook\.office\.com/\w{1,20}/([\w@/-]{40,}+)"),
    ),
    "key": (
        *(
            (key, rf"{key}(?<=(?i:api|ret|ess){key}){_SAID}") for key in (" key", " Key")
        ),  # API, secret, access
        ("Key [None]: ", r"Key \[None\]: (\S{16,200})"),  # What `aws configure` asks.
        *((name, name + r"([0-9a-f]{32})\b") for name in ("appid=", "APPID=")),
        ("密钥", "密钥" + _SAID_IN_CJK),
    ),
    "secret": (
        _option("gh secret set ", "(?:-b|--body)[ =]?"),
        ("create secret", rf"--from-literal[= ][\w.-]{{1,100}}={_ARGUMENT}"),
        ("- value: ", r"""- value: ["']?(.{3,200}?)["']?\s++name: \w*(?:PASSWORD|SECRET|TOKEN|API_KEY)\b"""),
    ),
    "private key": (
        (
            "Private-Lines: ",
            r"Private-Lines: \d{1,3}\s++((?s:.){20,8000}?)\s++(?:\d++\W)?Private-MAC",
        ),  # PuTTY
        ('"kty"', r'"(?:[dpqk]|d[pq]|qi)": ?"([\w-]{20,}+)"'),  # A JSON web key
    ),
}
_ALL = [(literal, place, kind) for kind, places in _PLACES.items() for literal, place in places]
_pattern = cache(re.compile)

# What a line may start with in a tool's output: its number, or a diff's sign.
MARGIN = r"(?:[ \t]{0,8}\d{1,7}(?:→|\t|: ?|\| ?)|[+-](?!-))?"
_MANIFEST_DATA = re.compile(rf"(?m)^{MARGIN}( *+)(?:data|stringData):\s*?$((?:\n{MARGIN}\1 ++\S.*+)++)")
_MANIFEST_VALUE = re.compile(rf"""(?m)^{MARGIN} ++[\w.-]++: ++["']?(?![|>])([^\r\n]+?)["']?\r?$""")


def placed_secrets(text: str) -> Iterator[Secret]:
    for _, place, kind in [each for each in _ALL if each[0] in text]:
        for found in _pattern(place).finditer(text):
            if found.lastindex and not PLACEHOLDER.match(found[found.lastindex]):
                yield Secret(*found.span(found.lastindex), kind)
    if "kind: Secret" in text:
        yield from _manifest_secrets(text)


def _manifest_secrets(text: str) -> Iterator[Secret]:
    """Every value of a Kubernetes Secret, whatever its name."""
    start = 0
    for document in re.split(r"(?<=---\n)", text):
        if re.search(r"kind: Secret\b", document):
            for data in _MANIFEST_DATA.finditer(document):
                for found in _MANIFEST_VALUE.finditer(document, *data.span(2)):
                    if not PLACEHOLDER.match(found[1]):
                        yield Secret(start + found.start(1), start + found.end(1), "Kubernetes secret")
        start += len(document)
