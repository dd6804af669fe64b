"""The words, code and command output of a made-up history, and the needles planted in it."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

GLUE = """the to and a of in is it that for this with on we not be as now so but if when are
from can will should then at by an all which there you I also only still after before""".split()
TERMS = """test file error value name data config user type result request path function list
state index response build update check item message client server module return import field
query cache handler event token session string option context model route schema table line
service node key task job queue worker stream buffer parse format render load save read write
open close start stop create delete remove add fix change run call send fetch merge split sort
filter match search count total size limit offset page view layout button form input output
status code version package release branch commit review deploy migration database connection
timeout retry backoff lock thread process memory leak slow fast empty missing invalid duplicate
default custom local remote public private async callback promise socket header body payload
account order invoice payment billing customer product cart price currency report export upload
image theme locale email login password role permission policy audit metric trace logger debug
warning failure success pending active flaky budget window batch chunk cursor snapshot fixture
mock assert expect coverage lint compile bundle plugin adapter factory registry pipeline flush
schedule trigger webhook cluster shard replica ledger balance refund rollback refactor rename""".split()
CHINESE = """请 修复 这个 函数 测试 失败 数据库 连接 超时 配置 文件 用户 登录 接口 返回 错误 需要 检查
缓存 性能 优化 部署 日志 问题 已经 完成 修改 代码 添加 删除 更新 页面 组件 请求 参数 类型 为什么
可以 没有 然后 我们 现在 运行 结果 服务 版本 依赖 构建 分支 提交 合并 的 了 在 和 是""".split()
SYLLABLES = [c + v + e for c in "bcdfghlmnprstvw" for v in "aeiou" for e in ("", "", "n", "r", "l", "s", "t")]
CODE_SHAPES = (
    "    {0} = {1}({2}, {3})",
    "def {0}(self, {1}: str, {2}: int = {n}) -> None:",
    "        if {0} is None or not self.{1}:",
    '            raise ValueError("{w}")',
    "        return {0}.{1}({2})",
    "    # {w}",
    "from {0}.{1} import {2}",
    "  const {0} = await {1}.{2}({{ {3}: {n} }});",
    "export function {0}({1}: string, {2}?: number) {{",
    "    for {0} in self.{1}.{2}():",
    '    logger.info("{w} %s", {0})',
    "    assert {0}.{1} == {n}",
    "  }}",
    "",
)


@dataclass(frozen=True)
class Needle:
    """Text planted once (`text`, at `place`) and the query that should find it."""

    kind: str
    place: str  # prompt, assistant, tool_input, tool_output or deep
    text: str
    query: str


def _word(kind: str, word: str, place: str | None = None) -> Needle:
    return Needle(kind, place or kind, f"the {word} step", word)


# The punctuation and phrase needles use only frequent words, so that matching the words
# one by one returns many sessions and only an exact match returns one.
NEEDLES = {
    "claude-code": (
        _word("prompt", "marzipan"),
        _word("assistant", "zeppelin"),
        _word("tool_input", "quokka"),
        _word("tool_output", "xylophone"),
        _word("deep_in_long_tool_output", "kumquat", "deep"),
        Needle("typo", "prompt", "the chrysanthemum step", "chrysantemum"),
        Needle("identifier_fragment", "assistant", "see loadJacarandaConfig here", "jacaranda"),
        Needle("cjk", "prompt", "请检查麒麟服务的连接超时问题", "麒麟"),
        Needle(
            "punctuation",
            "assistant",
            "call ledger.flush.pending.refund() first",
            "ledger.flush.pending.refund()",
        ),
        Needle("phrase", "prompt", "use a flaky retry budget window here", '"flaky retry budget window"'),
    ),
    "codex": (
        _word("prompt", "kayaking"),
        _word("assistant", "juxtapose"),
        _word("tool_input", "axolotl"),
        _word("tool_output", "ziggurat"),
        _word("deep_in_long_tool_output", "yttrium", "deep"),
        Needle("typo", "assistant", "the kaleidoscope step", "kaleidoscpoe"),
        Needle("identifier_fragment", "prompt", "see parse_gazpacho_header here", "gazpacho"),
        Needle("cjk", "assistant", "已经修复琥珀组件的缓存错误", "琥珀"),
        Needle(
            "punctuation",
            "prompt",
            "open ops/shard/replica/rollback.toml first",
            "ops/shard/replica/rollback.toml",
        ),
        Needle(
            "phrase",
            "assistant",
            "keep the audit cursor snapshot policy as is",
            '"audit cursor snapshot policy"',
        ),
    ),
}
OPENCODE_NEEDLES = (_word("prompt", "jukebox"), _word("tool_output", "quixotic"))
SUBAGENT_NEEDLES = {
    "claude-code": _word("assistant", "jackdaw"),
    "codex": _word("assistant", "kerchief"),
    "opencode": _word("assistant", "zodiac"),
}
FORK_NEEDLES = {
    "claude-code": _word("prompt", "quagmire"),
    "codex": _word("prompt", "jodhpurs"),
    "opencode": _word("prompt", "yearbook"),
}
GIANT_NEEDLE = _word("tool_output", "zucchini")


def zipf_sample(rng: random.Random, items: Sequence[str], count: int) -> list[str]:
    """Draw `count` items, the one of rank r with weight 1/r. A uniform pick from it is Zipf too."""
    weights = list(accumulate(1 / (rank + 2.7) for rank in range(len(items))))
    return rng.choices(items, cum_weights=weights, k=count)


class Language:
    """The words that all projects share."""

    def __init__(self, rng: random.Random) -> None:
        rare = ["".join(rng.choices(SYLLABLES, k=rng.choice((2, 2, 3)))) for _ in range(60_000)]
        self.words = zipf_sample(rng, GLUE + TERMS + rare, 400_000)
        self.nouns = zipf_sample(rng, TERMS + rare[:8_000], 100_000)
        self.chinese = zipf_sample(rng, CHINESE, 2_000)


class Project:
    """One code base. Its identifiers, paths and source lines recur across its sessions."""

    def __init__(self, rng: random.Random, language: Language, name: str, lines: int) -> None:
        self.rng, self.language = rng, language
        self.cwd = f"/home/dev/code/{name}"
        self.name = name
        self.names = zipf_sample(rng, [self._identifier() for _ in range(lines // 2)], lines * 2)
        self.paths = [self._path() for _ in range(300)]
        self.source = [self._source_line() for _ in range(lines)]

    def _identifier(self) -> str:
        parts = self.rng.choices(self.language.nouns, k=self.rng.choice((1, 2, 2, 3, 3)))
        if self.rng.random() < 0.5:
            return "_".join(parts)
        return parts[0] + "".join(part.title() for part in parts[1:])

    def _path(self) -> str:
        rng = self.rng
        folder, first, second = rng.choices(self.language.nouns, k=3)
        root, suffix = (
            rng.choice(("src", "src", "tests", "lib")),
            rng.choice(("py", "py", "ts", "tsx", "go")),
        )
        return f"{root}/{folder}/{first}_{second}.{suffix}"

    def _source_line(self) -> str:
        rng = self.rng
        return rng.choice(CODE_SHAPES).format(
            *rng.choices(self.names, k=4), n=rng.randrange(500), w=self.words(6)
        )

    def words(self, count: int) -> str:
        return " ".join(self.rng.choices(self.language.words, k=count))

    def prose(self, sentences: int, chinese: bool) -> str:
        rng, out = self.rng, []
        for _ in range(sentences):
            if chinese and rng.random() < 0.8:
                out.append("".join(rng.choices(self.language.chinese, k=rng.randint(5, 14))) + "。")
                continue
            mention = rng.choice((f" `{rng.choice(self.names)}`", f" in {rng.choice(self.paths)}", "", ""))
            end = rng.choice((".", ".", ".", ".\n\n"))
            out.append(self.words(rng.randint(5, 18)).capitalize() + mention + end)
        return " ".join(out).strip()

    def code(self, count: int) -> list[str]:
        count = min(count, len(self.source))
        start = self.rng.randint(0, len(self.source) - count)
        return self.source[start : start + count]

    def command(self, count: int) -> tuple[str, str]:
        """A shell command and `count` lines of output, with hashes and numbers never seen before."""
        rng = self.rng
        rows = zip(rng.choices(self.paths, k=count), rng.choices(self.names, k=count), strict=True)
        bits, roll = rng.getrandbits, rng.random()
        if roll < 0.35:
            command = f"rg -n {rng.choice(self.names)} src"
            lines = [
                f"{p}:{bits(9)}:{s}"
                for (p, _), s in zip(rows, rng.choices(self.source, k=count), strict=True)
            ]
        elif roll < 0.65:
            command = f"pytest -v {rng.choice(self.paths)}"
            lines = [f"{p}::test_{n} {'PASSED' if bits(5) else 'FAILED'} ({bits(8)} ms)" for p, n in rows]
        elif roll < 0.8:
            command = f"git log --oneline -{count}"
            lines = [f"{bits(28):07x} {self.words(5)} {n}" for _, n in rows]
        else:
            command = f"tail -n {count} logs/{rng.choice(self.language.nouns)}.log"
            lines = [
                f"{bits(4):02}:{bits(5):02}:{bits(5):02} {'INFO' if bits(3) else 'ERROR'} {n} {self.words(5)}"
                + ("" if bits(2) else f" trace={bits(128):032x}")
                for _, n in rows
            ]
        return command, "\n".join(lines)
