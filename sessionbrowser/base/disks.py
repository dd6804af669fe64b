"""What differs between file systems."""

import os
import sys
from pathlib import Path

from sessionbrowser.base.config import is_inside

# Another host, or the host of this virtual machine, can change these without the kernel's knowing.
_NETWORK_SYSTEMS = (
    *("nfs", "cifs", "smb", "afs", "afpfs", "webdav", "ceph", "lustre", "gpfs", "beegfs"),
    *("9p", "drvfs", "vboxsf", "virtiofs"),
    *("fuse.sshfs", "fuse.gluster", "fuse.rclone", "fuse.ceph", "fuse.vmhgfs", "fuse.grpcfuse"),
)


def is_on_network(path: Path | str) -> bool:
    real = os.path.realpath(path)
    if sys.platform == "win32":  # A mapped drive resolves to its share. Listing drives waits for lost ones.
        return real.startswith("\\\\")
    import psutil  # Slow to load, and most commands never ask.

    try:
        disks = [disk for disk in psutil.disk_partitions(all=True) if is_inside(real, disk.mountpoint)]
    except OSError:
        return False
    disk = max(reversed(disks), key=lambda disk: len(disk.mountpoint), default=None)
    return disk is not None and disk.fstype.startswith(_NETWORK_SYSTEMS)


def changed_at(status: os.stat_result) -> int:
    """The ctime also moves when a rewrite keeps the size and the mtime. On Windows it is the file's birth."""
    return status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns


def sqlite_uri(path: Path | str) -> str:
    """SQLite refuses a URI that names a host, so that of a Windows share goes into the path."""
    uri = Path(path).as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)
