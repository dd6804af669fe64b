"""`python -m tests.clients.install FOLDER` installs the real clients from npm, unless they are there."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.clients.adapters import ADAPTERS

LEAST_NODE = (22, 19)  # Pi's.


def node_version(path):
    node = shutil.which("node", path=path)
    printed = subprocess.check_output([node, "--version"], text=True) if node else "v0.0"
    return tuple(int(number) for number in printed.lstrip("v").split(".")[:2])


def install_node(folder, path):
    if node_version(path) >= LEAST_NODE:
        return
    if not shutil.which("micromamba"):
        sys.exit(
            "Pi needs Node 22.19 or later. Put one first on the PATH, or install micromamba to fetch it."
        )
    create = ["micromamba", "create", "-y", "-q", "-p", folder, "--override-channels", "-c", "conda-forge"]
    subprocess.run([*create, "nodejs=22"], check=True)


def install_client(adapter, folder, path):
    package, _, version = adapter.package.rpartition("@")
    modules = folder / "node_modules"
    manifest = modules / package / "package.json"
    has_program = (modules / ".bin" / adapter.program).exists()
    if has_program and json.loads(manifest.read_bytes())["version"] == version:
        return
    print(f"Installing {adapter.package}", flush=True)
    scripts = f"--ignore-scripts={str(not adapter.needs_install_scripts).lower()}"
    command = ["npm", "install", "--prefix", folder, "--save-exact", "--no-audit", "--no-fund", scripts]
    subprocess.run([*command, adapter.package], env=os.environ | {"PATH": path}, check=True)


def main(folder):
    path = f"{folder / 'node' / 'bin'}{os.pathsep}{os.environ['PATH']}"
    install_node(folder / "node", path)
    for name, adapter in ADAPTERS.items():
        install_client(adapter, folder / name, path)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
