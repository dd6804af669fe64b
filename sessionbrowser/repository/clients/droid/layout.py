"""The files of a Droid session."""


def settings_file(path: str) -> str:
    return path.removesuffix(".jsonl") + ".settings.json"
