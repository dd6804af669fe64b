"""The embedding model for tests: `python -m tests.support.model FOLDER` fetches it."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from sessionbrowser.index.text.model import Model

FETCHED = Model(Path(os.environ.get("SESSIONBROWSER_TEST_MODEL", "no-model")).absolute())
needs_model = pytest.mark.skipif(
    not (FETCHED.is_fetched and FETCHED.can_run),
    reason="needs the extra `meaning`, and the model in the folder that SESSIONBROWSER_TEST_MODEL names",
)


def install_model(library):
    shutil.copytree(FETCHED.folder, library.meaning.model.folder)


def serve_model(monkeypatch):
    """Have a download copy the fetched files, with no network."""

    def download(repository, path, *, local_dir, tqdm_class, **options):
        target = Path(local_dir, path)
        target.parent.mkdir(parents=True, exist_ok=True)
        size = shutil.copyfile(FETCHED.folder / path, target).stat().st_size
        tqdm_class(total=size).update(size)
        return str(target)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)


if __name__ == "__main__":
    model = Model(Path(sys.argv[1]))
    if not model.is_fetched:
        model.fetch(lambda done: None)
