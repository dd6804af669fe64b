import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser.base.redaction import MARK, Redactor, safe_line, safe_title
from sessionbrowser.base.text import clean, one_line
from tests.support.secrets import ANTHROPIC, GITHUB, KEY_LINES, KEYS, PASSWORD, PRIVATE_KEY, armour, noise


def redact(text):
    return Redactor().text(text)


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:6])
@pytest.mark.parametrize("form", ["@", "Use @.", '"@"', "x\\n@", "a%3D@&b", "密钥@。"])
def test_a_key_goes_wherever_it_stands(key, form):
    redactor = Redactor()
    assert redactor.text(form.replace("@", key)) == form.replace("@", MARK)
    assert redactor.count == 1


PLACES = [
    "DB_PASSWORD=§",
    "export PGPASSWORD='§' && psql",
    'password = "§"',
    "password = §",
    "  password: §\n  user: app",
    '{"password": "§", "user": "app"}',
    '"{\\"client_secret\\": \\"§\\"}"',
    "connect(user='app', password='§')",
    'const apiKey: string = "§";',
    "'password' => '§',",
    'os.environ["API_KEY"] = "§"',
    "define('DB_PASSWORD', '§');",
    "<password>§</password>",
    "deploy --password § --verbose",
    "deploy --api-key=§",
    "ENV API_TOKEN §",
    "aws_secret_access_key = §",
    "SECRET_KEY_BASE=§",
    "Server=db;User Id=app;Password=§;Pooling=true",
    "postgres://app:§@db.example.com:5432/shop",
    "redis://:§@localhost",
    "https://example.com/hook?access_token=§&page=2",
    "curl -H 'Authorization: Bearer §' https://example.com",
    "Authorization: Basic §",
    'curl -H "X-Api-Key: §"',
    "curl -s -u admin:§ https://example.com",
    "mysql -u root -p§ shop",
    "sshpass -p '§' ssh host",
    "CREATE USER app WITH PASSWORD '§';",
    "machine example.com login app password §\n",
    "**Password:** §",
    "+STRIPE_SECRET=§\r\n",
    "env:\n  - name: DB_PASSWORD\n    value: §\n  - name: PORT\n    value: 8080",
    '    11→  - name: API_KEY\n    12→    value: "§"',
    '  - name: DB_PASSWORD\n-   value: "§"\n+   value: "§"\n',
    "-  - name: DB_PASSWORD\n-    value: §\n",
    "- name: DB_PASSWORD  # prod\n  value: §\n",
    "# - name: DB_PASSWORD\n#   value: §\n",
    "12:- name: DB_PASSWORD\n13-  value: §\n",
    "k8s/my-app.yaml:12:- name: DB_PASSWORD\nk8s/my-app.yaml-13-  value: §\n",
    "k8s/app.yaml:- name: DB_PASSWORD\nk8s/app.yaml-  value: §\n",
    '{"name": "DB_PASSWORD", "value": "§"}',
    'variable {\n  name  = "API_TOKEN"\n  value = "§"\n}',
    '<add key="SmtpPassword" value="§" />',
    "<key>Password</key>\n  <string>§</string>",
    "ParameterKey=DbPassword,ParameterValue=§",
    "kind: Secret\ndata:\n  dsn: §\n---\nkind: ConfigMap\ndata:\n  mode: production",
    "    client-key-data: §\n",
    "password: |\n  §\nuser: app",
    "aws configure set aws_secret_access_key § --profile ci",
    "aws configure set default.aws_secret_access_key §",
    "npm config set //registry.example.com/:_authToken §",
    "set -gx API_TOKEN §",
    "gh secret set DEPLOY --body §",
    "PGPASSWORD=§ psql -h db shop",
    "DB_PASSWORD=§ ./migrate",
    "DB_PASSWORD: ${DB_PASSWORD:-§}",
    'os.getenv("API_KEY", "§")',
    "redis-cli -h cache -a § ping",
    "az login -u me -p §",
    "echo § | docker login -u me --password-stdin",
    "echo '§' | sudo -S true",
    "openssl rsa -passin pass:§ -in a.pem",
    "htpasswd -bc users app §",
    'requests.get(url, auth=("app", "§"))',
    "app:§@tcp(db:3306)/shop",
    "db:5432:shop:app:§\n",
    "create user app with password '§';",
]


@pytest.mark.parametrize("secret", [PASSWORD, noise(40), "swordfish"])
@pytest.mark.parametrize("form", PLACES)
def test_a_value_goes_and_its_name_stays(form, secret):
    assert redact(form.replace("§", secret)) == form.replace("§", MARK)


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ('password = "§"', "correct horse battery staple"),
        ("DB_PASSWORD=§", "p@ss&w0rd;#(x)!"),
        ("DB_PASSWORD=§", "123456"),
        ("API_KEY_OPENWEATHER=§", noise(32, "0123456789abcdef")),
        ("GITHUB_TOKEN_CI=§", noise(20)),
        ("KEY_WEATHER=§", noise(20)),
        ("docker run -e DB_PASSWORD=§ app", "Ab(1)&x=9"),
        ("docker run -e 'DB_PASSWORD=§' app", "two words 9"),
        ("Server=db;Password=§;User=app", "a b&c"),
        ("JWT_SECRET=§", "this is my phrase 123"),
        ("env: [{name: DB_PASSWORD, value: §}]", PASSWORD),
        ("- value: §\n  name: DB_PASSWORD", PASSWORD),
        ("password:\n  §\n", PASSWORD),
        ("api_key\t§", noise(20)),
        ('headers.set("x-api-key", "§")', noise(20)),
        ("kubectl create secret generic db --from-literal=dsn=§", PASSWORD),
        ("DB_PASSWORD_REPLICA=§", PASSWORD),
        ('{"apiKeyWeather": "§"}', noise(20)),
        ("| password | § |", PASSWORD),
        ("curl -u 'app:§' https://example.com", "two words(1)"),
        ("AccountName=a;AccountKey=§;EndpointSuffix=b", f"{noise(60)}/+{noise(24)}=="),
        ("tls.key: §", base64.b64encode(PRIVATE_KEY.encode()).decode()),
        ("DB_PASSWORD=§", "my.pass.word"),
        ("password: §", "$uper$ecret1"),
        ("mysql://root:§@db/shop", "p@ss/w0rd"),
        ("The password is §.", PASSWORD),
        ("token: §", noise(24)),
        ("postgres://app:§@db:5432/shop", "blue horse 42"),
        ("log in with password § and look", "hunter22x"),
        ("Change the password to §.", "hunter2"),
        ("bob:§:19000:0", f"$6${noise(16)}${noise(86)}"),
        ("My API key is §, use it.", f"a1b{noise(24)}"),
        ("**Secret Key:** `§`", f"a1b{noise(24)}"),
        ("password：§", PASSWORD),
        ("数据库密码：§，请连接", "swordfish"),
        ("密码是§。", "hunter22"),
        ("パスワードは § です", "hunter22"),
        ("https://§@github.com/a/b.git", noise(40)),
        ("https://example.com/map?key=§&z=3", noise(30)),
        ("Cookie: §\nHost: a", f"sid={noise(20)}; theme=dark"),
        ("https://hooks.slack.com/services/§", f"T01/B02/{noise(24)}"),
    ],
)
def test_unusual_values(form, secret):
    assert redact(form.replace("§", secret)) == form.replace("§", MARK)


@pytest.mark.parametrize(
    "secret",
    [
        "Tr0ub(4dor)",
        "a(b)c9x",
        "[x]9{y}z",
        "(so)hard1",
        "p&ss=w0rd",
        "salt & pepper 42",
        "correct horse staple",
    ],
)
@pytest.mark.parametrize(
    "form",
    [
        "A=1\nDB_PASSWORD=§\nB=2",
        "     3→export DB_PASSWORD=§  # The live one.",
        ".env:4:SMTP_PASS=§\r\n",
        "db:\n  password: §\n  port: 5432",
        "spring.datasource.password=§",
        "- name: DB_PASSWORD\n  value: §\n",
        "login(password='§')",
        "<password>§</password>",
    ],
)
def test_a_password_goes_whole_whatever_it_holds(form, secret):
    assert redact(form.replace("§", secret)) == form.replace("§", MARK)


@pytest.mark.parametrize(
    "text",
    [
        "MAX_TOKEN=100000",
        "const apiKey = config2.key",
        "const secret = secretV2;",
        "password = args.password2",
        "password = password1",
        "private_key = rsa2048_key",
        "password: &str",
        "password:\n  minLength: 8",
        "password = b64decode(raw)",
        "password = first or second",
        "  password: z.string().min(8),",
        "    password: The one to log in with.",
        "    password: str | None = None",
        "    DB_PASSWORD=read(path),",
        'ACCESS_TOKEN = "access_token"',
        'PAD_TOKEN = "[PAD]" and EOS_TOKEN="<|end|>"',
        "PASSWORD_MIN_LENGTH=12\nPASSWORD_HASHER=argon2id\nAPI_KEY_FILE=/run/key1a2b",
        "TOKEN_URL=https://example.com/oauth2/token",
        '"next-auth-secret": "^1.12.3", "model_key": "gpt4o-mini"',
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password",
        "| Password | Required |",
        "Use the --password option, as --password requires --user.",
        "ssh -p 2222 host && docker run -p 8080:80 app",
        "def login(user: str, password: str) -> Token:",
        "password = request.form['password']",
        "connect(user=user, password=password)",
        "self.password = new_password",
        'password = input("Password: ") or ask("Again")',
        "const token = await getToken();",
        "apiKey: process.env.OPENAI_API_KEY,",
        "if password == other or token != expected:",
        "export API_KEY=$OPENAI_API_KEY",
        'DB_PASSWORD="${DB_PASSWORD}"',
        "API_KEY=<your key>",
        "API_KEY=your-api-key-here",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        '{"max_tokens": 4096, "input_tokens": 123456789, "key": "ArrowDown1234"}',
        '"password": "Password is required"',
        'api_key_env = "OPENAI_API_KEY"',
        "PWD=/home/dev/shop",
        "Use password sha256 hashing, or convert the password to base64",
        "grep -r password app2dir",
        "http://localhost:PORT then ssh bob@host, or redis://cache:6379 as bob@example.com",
        "--- PASS: TestLogin2FA (0.01s)",
        "The password is stored in the keychain.",
        "The API key is read_from_the_environment, and the cache key is user_12345_profile_v2.",
        "密码是 bcrypt 加密的。密码：不能为空。密码：request.get('x')",
        "Enter the password: then press Enter",
        "http://localhost:3000/users/@me and git@github.com:a/b.git",
        "postgres://app:${PASSWORD}@db/shop",
        'headers = {"Authorization": f"Bearer {token}"}',
        "task-management-service-v2-deployment and sk-fading-circle-spinner",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        f'if line.startswith("{armour("BEGIN")}"): parse(line)',
        "\x1b[31mred\x1b[0m\r\n",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def numbered(text):
    return "\n".join(f"{number:6}→{line}" for number, line in enumerate(text.split("\n"), 1))


@pytest.mark.parametrize("shape", [str, json.dumps, numbered, lambda text: text.replace("\n", "\r\n+")])
@pytest.mark.parametrize("part", [slice(None), slice(0, 250), slice(120, None)])
def test_a_private_key_goes_even_if_cut_off(shape, part):
    redactor = Redactor()
    shown = redactor.text(f"Before it. {shape(PRIVATE_KEY[part])}\nAnd after it.")
    assert not any(line[at : at + 10] in shown for line in KEY_LINES for at in range(54))
    assert shown.startswith("Before it.") and shown.endswith("And after it.")
    assert redactor.count == 1


@pytest.mark.parametrize("shape", [str, numbered, lambda text: " " + text.replace("\n", "\r\n-")])
def test_the_middle_of_a_private_key_goes_and_a_certificate_stays(shape):
    body = "\n".join(KEY_LINES)
    assert not any(line in redact(shape(body)) for line in KEY_LINES)
    digests = "\n".join(["3f78c0de" * 8] * 3)
    for text in (f"-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----", digests):
        assert redact(shape(text)) == shape(text)


def test_a_colour_code_does_not_hide_a_secret():
    coloured = f"\x1b[31mDB_PASSWORD\x1b[0m={PASSWORD}\n{GITHUB[:9]}\x1b[1m{GITHUB[9:]}"
    assert clean(redact(coloured)) == f"DB_PASSWORD={MARK}\n{MARK}"


@pytest.mark.parametrize("text", [f"Use {ANTHROPIC}", f"Use {GITHUB}", f"pg://a:{noise(30)}@db"])
def test_a_title_that_was_cut_inside_a_secret(text):
    assert redact(one_line(text, 18)) in (f"Use {MARK}…", f"pg://a:{MARK}…")


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        (f"Use {GITHUB[:20]}", f"Use {MARK}"),
        ("Set DB_PASSWORD=Wq7zeb...", f"Set DB_PASSWORD={MARK}"),
        ("Open pg://app:swordf", f"Open pg://app:{MARK}"),
        (f"Set DB_PASSWORD={PASSWORD}", f"Set DB_PASSWORD={MARK}"),
        *((same, same) for same in ("Fix npm_config", "Open http://localhost:3000", "Password: reset")),
    ],
)
def test_a_title_that_its_client_cut_inside_a_secret(title, shown):
    assert safe_title(title, 300) == shown


def test_a_title_is_cut_after_it_is_redacted():
    assert safe_line(f"Use\n{GITHUB} to push it", 22) == f"Use {MARK} to pus…"


def test_each_secret_is_named_by_its_kind():
    redactor = Redactor()
    redactor.value({"api_key": ANTHROPIC, "run": f"GH_TOKEN={GITHUB} DB_PASSWORD={PASSWORD} ./go"})
    assert redactor.found == {ANTHROPIC: "Anthropic key", GITHUB: "GitHub token", PASSWORD: "password"}


@pytest.mark.parametrize(
    ("home", "text", "shown"),
    [
        ("/home/dev", "cd /home/dev/shop; ls /home/dev.", "cd ~/shop; ls ~."),
        ("/home/dev", "/home/devon /home/dev-2/a", "/home/devon /home/dev-2/a"),
        ("/home/dev", "a\\n/home/dev/x --- a/home/dev/x", "a\\n~/x --- a/~/x"),
        ("/home/d.v", "/home/d.v/.claude/projects/-home-d-v-shop/a", "~/.claude/projects/~-shop/a"),
        ("/root", "/root/a /srv/root/b /root-ca", "~/a /srv/root/b /root-ca"),
        ("C:\\Users\\dev", "C:\\Users\\dev\\a C:/Users/dev/b p/C--Users-dev-a", "~\\a ~/b p/~-a"),
        ("/", "/etc/hosts", "/etc/hosts"),
    ],
)
def test_a_home_folder_becomes_a_tilde(home, text, shown):
    assert Redactor([home]).text(text) == shown


def test_data_is_redacted_by_key_and_by_content():
    redactor = Redactor()
    data = {
        "env": {"DB_PASSWORD": "swordfish", "PORT": 80, "password": 123456, "max_tokens": 100_000},
        "headers": {"Authorization": f"Basic {noise(20)}"},
        "argv": ["deploy", "--token", noise(20), "now"],
        "pairs": [{"name": "API_KEY", "value": noise(12)}],
        GITHUB: [None, True, f"see {ANTHROPIC}"],
        ANTHROPIC: 1,
    }
    before = json.dumps(data)
    assert redactor.value(data) == {
        "env": {"DB_PASSWORD": MARK, "PORT": 80, "password": MARK, "max_tokens": 100_000},
        "headers": {"Authorization": f"Basic {MARK}"},
        "argv": ["deploy", "--token", MARK, "now"],
        "pairs": [{"name": "API_KEY", "value": MARK}],
        MARK: [None, True, f"see {MARK}"],
        f"{MARK} 6": 1,
    }
    assert redactor.count == 8
    assert json.dumps(data) == before


@given(st.lists(st.sampled_from([*PLACES, *KEYS, PRIVATE_KEY]), max_size=6))
def test_redacting_twice_finds_nothing_more(forms):
    once, again = redact("\n".join(forms).replace("§", PASSWORD)), Redactor()
    assert PASSWORD not in once
    assert (again.text(once), again.count) == (once, 0)


@pytest.mark.parametrize(
    "unit",
    [
        "eyJ-",
        "sk-a-",
        "a://b:",
        "token=",
        'token="',
        "key",
        "token=a.",
        "curl ",
        "password: ",
        "echo ",
        armour("BEGIN") + " ",
    ],
)
def test_a_secret_is_found_after_hostile_repetition(unit):
    # A pattern that backtracked would not finish.
    assert redact(f"{unit * (100_000 // len(unit))}\n\n. {GITHUB}").endswith(MARK)
