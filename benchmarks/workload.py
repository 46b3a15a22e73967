"""The text that every contestant is given. Question n starts "Q<n>:"; answer n ends "END-A<n>"."""

import asyncio
import random
import time

ROUNDS = 1000
LATEST = f"END-A{ROUNDS}"
REPLY_END = "END-A0"
SPEED = 2000  # Characters a second: 20 every 10 ms.

ENGLISH_TEXT = """harbour lantern winter letter orchard signal bridge quiet copper meadow archive
station evening thread window garden engine morning river ledger the a of and to
in was with she he they had not but for on at by from into over under again"""
CHINESE_TEXT = "港口 灯笼 冬天 书信 果园 信号 石桥 安静 草地 档案 车站 傍晚 窗户 花园 的 了 在 她"
WORDS, CHINESE = ENGLISH_TEXT.split(), CHINESE_TEXT.split()


def sentence(rng: random.Random) -> str:
    words = rng.choices(WORDS, k=rng.randint(6, 18))
    if rng.random() < 0.2:
        words[2] = rng.choice(["**{}**", "*{}*", "`{}`"]).format(words[2])
    return " ".join(words).capitalize() + "."


def block(rng: random.Random) -> str:
    kind = rng.random()
    if kind < 0.70:
        return " ".join(sentence(rng) for _ in range(rng.randint(2, 6)))
    if kind < 0.80:
        return "\n".join(f"- {sentence(rng)}" for _ in range(rng.randint(3, 5)))
    if kind < 0.88:
        return "## " + " ".join(rng.choices(WORDS, k=3)).title()
    if kind < 0.96:
        body = "\n".join(f"    {rng.choice(WORDS[:20])} = step({i}, 'x')" for i in range(8))
        return f"```python\ndef chapter():\n{body}\n```"
    rows = "\n".join(f"| {rng.choice(WORDS)} | {rng.randint(1, 999)} |" for _ in range(4))
    return f"| name | count |\n| --- | --- |\n{rows}"


def conversation(rounds: int = ROUNDS) -> list[dict[str, str]]:
    """Answers have about 2,000 characters, and every 20th about 30,000."""
    rng = random.Random(1)
    stored = []
    for number in range(1, rounds + 1):
        question = " ".join(rng.choices(WORDS, k=rng.randint(6, 30)))
        size = 30_000 if number % 20 == 7 else 2_000
        stored.append({"role": "user", "content": f"Q{number}: {question}?"})
        stored.append({"role": "assistant", "content": answer(rng, number, size)})
    return stored


def chinese(rng: random.Random) -> str:
    clauses = ("".join(rng.choices(CHINESE, k=rng.randint(3, 8))) for _ in range(rng.randint(2, 4)))
    return "，".join(clauses) + "。"


def code_line(rng: random.Random) -> str:
    return f"{rng.choice(WORDS[:20])} = step({rng.randint(1, 999)}, '{rng.choice(WORDS)}')"


def code_block(rng: random.Random) -> str:
    return "```python\n" + "\n".join(code_line(rng) for _ in range(20)) + "\n```"


# What opens the text, what it repeats, what joins the repeats, and what closes it.
SHAPES = {
    "prose": ("", block, "\n\n", ""),
    "one paragraph": ("", sentence, " ", ""),
    "one code block": ("```python\n", code_line, "\n", "\n```"),
    "one table": (
        "| name | note |\n| --- | --- |\n",
        lambda rng: f"| {rng.choice(WORDS)} | {sentence(rng)} |",
        "\n",
        "",
    ),
    "Chinese": ("", lambda rng: "".join(chinese(rng) for _ in range(4)), "\n\n", ""),
    "code-heavy": ("", code_block, "\n\n", ""),
    "unique words": ("", lambda rng: f"w{rng.getrandbits(72):018x}", " ", ""),
}


def answer(rng: random.Random, number: int, size: int, shape: str = "prose") -> str:
    """Markdown of at least `size` characters, ending in its marker."""
    opening, part, joint, closing = SHAPES[shape]
    parts, length = [], 0
    while length < size:
        parts.append(part(rng))
        length += len(parts[-1]) + len(joint)
    return f"{opening}{joint.join(parts)}{closing}\n\nEND-A{number}"


def messages(count: int, shapes=("one paragraph",), size: int = 1):
    """By default a sentence a message, so that very many fit in a small database."""
    rng = random.Random(2)
    for number in range(1, count // 2 + 1):
        yield {"role": "user", "content": f"Q{number}: {' '.join(rng.choices(WORDS, k=6))}?"}
        yield {"role": "assistant", "content": answer(rng, number, size, rng.choice(shapes))}


def reply(size: int = 30_000, shape: str = "prose") -> str:
    return answer(random.Random(-1001), 0, size, shape)


async def paced(text: str, speed: int = SPEED, every: float = 0.01):
    """Yields `text` at `speed` characters a second, by the clock, so that delays do not add up."""
    start, step = time.monotonic(), round(speed * every)
    for at in range(0, len(text), step):
        await asyncio.sleep(start + at / speed - time.monotonic())
        yield text[at : at + step]
