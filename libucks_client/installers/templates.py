"""The templates that ship in the wheel."""

import re
from pathlib import Path


def template(name: str, **values: str) -> str:
    """A file of `hooks/`, `systemd/` or `launchd/`, with each @NAME@ filled in."""
    package = Path(__file__).parents[1]
    folder = package / "templates" if (package / "templates").is_dir() else package.parent  # A wheel, or a checkout.
    return re.sub(r"@([A-Z]+)@", lambda match: values[match[1]], (folder / name).read_text())
