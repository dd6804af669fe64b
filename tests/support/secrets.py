"""Fake secrets, put together here so that no file of the repository holds anything like a real key."""

import random
import string


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length - 2)) + "7Q"


def armour(edge, kind="RSA "):
    return f"{'-' * 5}{edge} {kind}PRIVATE " + f"KEY{'-' * 5}"


ANTHROPIC = "-".join(("sk", "ant", "api03", noise(90)))
GITHUB = "_".join(("ghp", noise(36)))
AWS = "AK" + "IA" + noise(16, string.ascii_uppercase)
JWT = ".".join(("ey" + "J" + noise(33), "ey" + "J" + noise(60), noise(43)))
PASSWORD = "hunter" + "2-Zq9"
KEY_LINES = [noise(64 + number)[-64:] for number in range(6)]
PRIVATE_KEY = "\n".join((armour("BEGIN"), *KEY_LINES, noise(22) + "==", armour("END")))

KEYS = [
    ANTHROPIC,
    GITHUB,
    AWS,
    JWT,
    *(
        prefix + separator + noise(length)
        for prefix, separator, length in (
            ("sk", "-", 48),
            ("sk-proj", "-", 120),
            ("sk-or-v1", "-", 64),
            ("sk", "_live_", 24),
            ("github", "_pat_", 82),
            ("glpat", "-", 20),
            ("AI", "za", 35),
            ("xoxb", "-1234-5678-", 24),
            ("nvapi", "-", 64),
            ("hf", "_", 34),
            ("npm", "_", 36),
            ("gsk", "_", 52),
            ("xai", "-", 80),
        )
    ),
]
