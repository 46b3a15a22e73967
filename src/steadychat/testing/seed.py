"""A long conversation that is quick to make, uneven in height, and says where you are."""

from random import Random

_WORDS = (
    "harbour lantern keeper tide ledger morning signal rope island letter weather ferry north "
    "the a of and under beyond while carried watched counted mended found quiet narrow distant"
)
_LONG_EVERY = 25
_LONG_CHARACTERS = 30_000


def conversation(rounds: int = 1000, *, seed: int = 0) -> list[dict[str, str]]:
    """Questions start "Q12: ". Answers start "A12: " and end "END-A12".

    Answers 10, 35, 60 and so on have 30,000 characters or more.
    """
    random = Random(seed)
    words = _WORDS.split()
    pool = [" ".join(random.choices(words, k=random.randint(5, 16))) for _ in range(500)]

    def sentences(most: int) -> list[str]:
        chosen = random.choices(pool, k=random.randint(1, most))
        return [f"{sentence.capitalize()}." for sentence in chosen]

    def block(label: str) -> str:
        lines = sentences(6)
        match random.randrange(12):
            case 0:
                return "\n".join(f"- {line}" for line in lines)
            case 1:
                return "\n".join(["```", *(line[:40] for line in lines), "```"])
            case 2:
                rows = (f"| {label} | {line} |" for line in lines)
                return "\n".join(["| Place | Note |", "| --- | --- |", *rows])
            case _:
                return " ".join([f"({label})", *lines])

    def answer(number: int) -> str:
        long = number % _LONG_EVERY == 10
        wanted = _LONG_CHARACTERS if long else random.choice([0, 0, 200, 600, 1500])
        blocks = [" ".join([f"A{number}:", *sentences(2)])]
        while wanted > 0:
            blocks.append(block(f"{number}.{len(blocks)}"))
            wanted -= len(blocks[-1])
        return "\n\n".join([*blocks, f"END-A{number}"])

    return [
        message
        for number in range(1, rounds + 1)
        for message in (
            {"role": "user", "content": " ".join([f"Q{number}:", *sentences(3)])},
            {"role": "assistant", "content": answer(number)},
        )
    ]
