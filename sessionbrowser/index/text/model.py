"""The embedding model: its files, and turning text into vectors on this machine.

Its packages are an extra and slow to load, so each is imported where it is used.
"""

import hashlib
import io
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from sessionbrowser.errors import SessionBrowserError

DIMENSIONS = 384


class DamagedModel(SessionBrowserError):
    pass


class _File(NamedTuple):
    path: str
    size: int
    sha256: str


_NETWORK = _File(
    "onnx/model_quantized.onnx",
    22_972_370,
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)
_TOKENIZER = _File(
    "tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"
)


class Model:
    name = "Xenova/all-MiniLM-L6-v2"
    download_bytes = _NETWORK.size + _TOKENIZER.size

    def __init__(self, parent: Path) -> None:
        self.parent, self.folder = parent, parent / self.name.partition("/")[2]

    @property
    def is_fetched(self) -> bool:
        return all((self.folder / file.path).is_file() for file in (_NETWORK, _TOKENIZER))

    @property
    def can_run(self) -> bool:
        return all(map(find_spec, ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")))

    @property
    def is_loaded(self) -> bool:
        return bool(_load.cache_info().currsize)

    def fetch(self, progress: Callable[[int], None]) -> None:
        """From Hugging Face. The folder appears whole or not at all. `progress` is told the bytes so far."""
        for folder in (self.parent.parent, self.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.parent) as scratch:
            whole = Path(scratch, "model")
            progress(0)
            self._download(_NETWORK, whole, progress)
            self._download(_TOKENIZER, whole, lambda done: progress(_NETWORK.size + done))
            shutil.rmtree(whole / ".cache", ignore_errors=True)
            self.delete()
            whole.rename(self.folder)

    def _download(self, file: _File, folder: Path, progress: Callable[[int], None]) -> None:
        from huggingface_hub import hf_hub_download, logging
        from tqdm import tqdm

        class Bar(tqdm):  # type: ignore[misc]
            def __init__(self, **options: Any) -> None:
                super().__init__(total=options.get("total"), file=io.StringIO(), gui=True)

            def update(self, n: float = 1) -> None:
                self.n += n
                progress(min(int(self.n), file.size))

        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        try:
            path = hf_hub_download(self.name, file.path, local_dir=folder, token=False, tqdm_class=Bar)
        except Exception as error:  # Its HTTP client, and so what it raises, differs between releases.
            raise SessionBrowserError(
                f"{self.name} cannot be fetched from Hugging Face ({type(error).__name__}). "
                "Check the connection and try again."
            ) from error
        Path(path).chmod(0o600)
        if hashlib.sha256(Path(path).read_bytes()).hexdigest() != file.sha256:
            raise SessionBrowserError(
                f"{file.path} of {self.name} is not the file that this version expects."
            )

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def embed(self, text: str) -> Any:
        """A numpy vector of length 1. In a batch, quantising would make it depend on the other texts."""
        import numpy

        tokenizer, network = _load(self.folder)
        ids = numpy.array([tokenizer.encode(text).ids], numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = network.run(None, inputs)[0][0].mean(axis=0)
        return mean / numpy.linalg.norm(mean)


@cache
def _load(folder: Path) -> tuple[Any, Any]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Or it reports to its maker as soon as it is imported.
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Processes share the work, and they give way to typing.
    options.log_severity_level = 3
    try:
        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER.path))
        network = onnxruntime.InferenceSession(folder / _NETWORK.path, options, ["CPUExecutionProvider"])
    except Exception as error:  # Both raise bare exceptions.
        raise DamagedModel(
            f"The model in {folder} is damaged. Run `sessionbrowser meaning off`, and then `on`."
        ) from error
    tokenizer.padding = None
    return tokenizer.compile(), network
