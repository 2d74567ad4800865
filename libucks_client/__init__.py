"""The libucks client: protocol, CLI and installers."""

import sys

__version__ = "0.3.0"

# Every command comes through here before it imports what Windows lacks.
if sys.platform == "win32":
    sys.exit("libucks does not run on Windows itself; install and run it inside WSL (`wsl --install`)")
