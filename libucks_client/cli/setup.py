"""The command that wires libucks into coding agents."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from libucks_client.cli.output import complain, say
from libucks_client.environment import with_remembered
from libucks_client.errors import LibucksError, printable
from libucks_client.paths import Home, worktree_around

app = typer.Typer()


class _Step(NamedTuple):
    title: str
    run: Callable[[], str]
    usual: bool = True  # The answer that Enter gives.


@app.command()
def setup(
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="claude, cursor, codex, vscode, gemini or zed. Without it, setup asks."),
    ] = None,
    repo: Annotated[Path | None, typer.Option(metavar="PATH", help="Edit this project's files, not yours.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take libucks out again.")] = False,
) -> None:
    """Add libucks to your coding agents as an MCP server."""
    from libucks_client.installers import agents

    root, home, failed = repo and repo.expanduser().absolute(), Home(), False
    if root and not root.is_dir():
        raise LibucksError(f"the repo {root} is not a folder; check the path")
    if not dry_run and not remove:  # The agent may start the daemon with none of the user's environment.
        with_remembered(home, os.environb)
    chosen = [agents.agent_named(name) for name in agent or ()]
    found = chosen or [known for known in agents.agents().values() if known.is_installed(root)]
    if not found:
        say(f"No agent was found. Name one with --agent: {', '.join(agents.agents())}.")

    def wire(one: agents.Agent) -> str:
        edit = one.edit(home, root)
        return f"{edit.path}: {(edit.remove if remove else edit.install)(dry_run=dry_run)}"

    steps = [_Step(one.name, partial(wire, one)) for one in found]
    for step in steps if chosen else [*steps, *_extras(home, root, dry_run, remove)]:
        if chosen or dry_run or _agrees(f"{'Remove from' if remove else 'Set up'} {step.title}?", step.usual or remove):
            try:
                say(f"{step.title}: {step.run()}")
            except LibucksError as error:
                complain(str(error))
                failed = True
    if failed:
        raise typer.Exit(1)


def _extras(home: Home, root: Path | None, dry_run: bool, remove: bool) -> Iterator[_Step]:
    from libucks_client.installers import agents, service
    from libucks_client.installers.hooks import Hooks

    def with_hooks(project: Path) -> str:
        hooks = Hooks(project, home)
        return ", ".join(f"{name} {outcome}" for name, outcome in (hooks.remove() if remove else hooks.install()))

    def with_service() -> str:
        service.uninstall(native) if remove else service.install(native, home)
        return service.state(native)

    def unless_dry(run: Callable[[], str]) -> Callable[[], str]:
        return (lambda: f"would be {'removed' if remove else 'installed'}") if dry_run else run

    if project := root or worktree_around(Path.cwd()):
        if (project / ".git").exists():
            yield _Step(f"git hooks in {project}", unless_dry(partial(with_hooks, project)))
        for edit in agents.advice(home, project):
            yield _Step(f"the advice in {edit.path}", partial(edit.remove if remove else edit.install, dry_run=dry_run))
    native = service.native(home)
    if not remove or service.is_installed(native):
        yield _Step(f"the {native.manager} service", unless_dry(with_service), usual=False)


def _agrees(question: str, usual: bool) -> bool:
    """With no one to answer, the answer is no."""
    with contextlib.suppress(EOFError):
        answer = input(f"{printable(question)} [{'Y/n' if usual else 'y/N'}] ").strip().lower()
        print(end="" if sys.stdin.isatty() else "\n")
        return answer in ("y", "yes") or (usual and not answer)
    print("skipped: no answer")
    return False
