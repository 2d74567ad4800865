"""The manual's commands run, and its links and options exist."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from libucks_client.cli.app import app
from libucksd.config import Config
from tests.support import BIN

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("name", ["notes", "troubleshooting", "python"])
def test_examples_run(own, repo, tmp_path, name):
    (language, code), *_ = re.findall(r"(?s)```(sh|python)\n(.*?)```", (ROOT / f"docs/{name}.md").read_text())
    env = own.env | {"PATH": f"{BIN}:{os.environ['PATH']}", "HOME": str(tmp_path / "user")}
    command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
    result = subprocess.run(command, cwd=repo, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_options_and_links_exist(page):
    text = page.read_text()
    for line in re.findall(r"`libucks ([^`]+)`", text):
        command = typer.main.get_command(app)
        for word in re.match(r"(?:[a-z][a-z-]* ?)*", line)[0].split():
            command = command.commands[word] if hasattr(command, "commands") else command
        options = {option for parameter in command.params for option in (*parameter.opts, *parameter.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", line)) <= options, line
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            assert anchor in [h.lower().replace(" ", "-") for h in re.findall(r"(?m)^#+ (.*)", linked.read_text())]


def test_every_setting_is_described():
    text = (ROOT / "docs/configuration.md").read_text()
    assert [
        key
        for table in Config.__struct_fields__
        for key in getattr(Config(), table).__struct_fields__
        if f"`{key}`" not in text
    ] == []
