"""Templates, and careful writes to files that belong to others."""

import os
import re
import shutil
from pathlib import Path


def template(name: str, **values: str) -> str:
    """A file of `hooks/`, `systemd/` or `launchd/`, with each @NAME@ filled in."""
    package = Path(__file__).parents[1]
    folder = package / "templates" if (package / "templates").is_dir() else package.parent  # A wheel, or a checkout.
    return re.sub(r"@([A-Z]+)@", lambda match: values[match[1]], (folder / name).read_text())


def replace_content(path: Path, content: bytes, mode: int = 0o644) -> None:
    """All or nothing. An existing file keeps its mode, and a link stays a link."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.libucks")
    try:
        temporary.write_bytes(content)
        temporary.chmod(mode)
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
