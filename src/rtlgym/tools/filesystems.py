"""Whether a folder is on a file system that several machines share."""

from pathlib import Path

import psutil

_SHARED = ("nfs", "cifs", "smb", "lustre", "gpfs", "beegfs", "ceph", "gluster", "weka", "panfs", "afs", "9p", "fuse.")


def is_network_folder(folder: Path) -> bool:
    """SQLite's WAL mode needs memory that all its users share, which machines cannot have through such a folder."""
    path = folder.resolve()
    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    kind = next((kinds[place] for place in (path, *path.parents) if place in kinds), "")
    return kind.startswith(_SHARED)
