"""What the git hooks run: it tells a running daemon that this worktree has changed."""

from libucks_client.client import Client

if __name__ == "__main__":
    Client(deadline_s=5, by_agent=True).hint(".")
