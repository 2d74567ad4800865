"""Ties that the graph cannot prove: controls that a browser test works, and objects from a factory."""

import json

from tests.support import Repo

ACTIONS = """"use server";

export async function renameGuest() {
  return 1;
}
"""
PANEL = """import { renameGuest } from "./actions";

export function Panel() {
  return (
    <button
      onClick={() => {
        renameGuest();
      }}
    >
      Change name
    </button>
  );
}
"""
PAGE = 'import { Panel } from "../../panel";\n\nexport default function Page() {\n  return <Panel />;\n}\n'
SPEC = """import {{ test }} from "@playwright/test";

test("works", async ({{ page }}) => {{
  await page.goto("/guests");
  await page.getByText("{}").click();
}});
"""
SCRIPTS = {"scripts": {"build:test": "next build", "test:unit": "vitest", "test:all": "playwright test"}}
UPLOADER = "class DiskUploader:\n    def delete(self, name):\n        return 1\n"
CALLER = "def drop(uploader, row):\n    row.delete()\n    uploader.delete(row)\n"


def test_a_handler_is_tested_by_what_works_its_control(libucks, tmp_path):
    files = {"src/actions.ts": ACTIONS, "src/panel.tsx": PANEL, "src/app/guests/page.tsx": PAGE}
    files |= {"tests/a.spec.ts": SPEC.format("Change name"), "tests/b.spec.ts": SPEC.format("Sign out")}
    repo = Repo.create(tmp_path / "site", {**files, "package.json": json.dumps(SCRIPTS, indent=2)})
    repo.write({"src/actions.ts": ACTIONS.replace("1", "2")})
    text = libucks.ask("which tests should I run", repo).text
    assert 'tests/a.spec.ts (spells "Change name" at 5: text of panel.tsx' in text
    assert "b.spec.ts" not in text
    assert "`npm run test:all`" in text


def test_a_likely_call_is_named_and_a_key_is_no_reference(libucks, tmp_path):
    files = {"store.py": UPLOADER, "drop.py": CALLER, "label.ts": 'export const key = t("notConnected");\n'}
    repo = Repo.create(tmp_path / "app", {**files, "old.ts": "function notConnected() {}\nexport const a = 1;\n"})
    repo.write({"store.py": UPLOADER.replace("1", "2")})
    repo.write({"old.ts": "export const a = 1;\n"})
    text = libucks.ask("what changed", repo).text
    assert "DiskUploader.delete: probably drop.py:3 drop, 1 possible" in text
    assert "no reference found to what is gone: notConnected" in text
