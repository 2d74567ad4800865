"""Writing a file so that a crash leaves the old content or the new."""

import errno
import os
import shutil
from pathlib import Path


def replace_content(path: Path, content: bytes, mode: int = 0o666, *, durable: bool = True) -> None:
    """A new file gets `mode` less the umask. An existing one keeps its own, and a link stays a link.

    Only what is `durable` survives a power cut.
    """
    path = Path(os.path.realpath(path))
    exists = path.exists()
    if exists and not path.is_file():
        raise OSError(errno.EEXIST, "it is not a regular file", str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.libucks")
    try:
        temporary.unlink(missing_ok=True)
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if exists else mode), "wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if exists:
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
