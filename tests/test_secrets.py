import base64
import hashlib
import sqlite3
import zlib

import msgspec
import pytest

from libucksd.source.chunk import Parsed
from libucksd.source.languages import language_of
from libucksd.source.secrets import redact
from tests.support import function, paths

# Made up here, so that no scanner takes this file for a leak.
RANDOM = base64.b64encode(hashlib.sha512(b"libucks").digest()).decode().replace("+", "a").replace("/", "B")[:40]
HEX = hashlib.sha1(b"libucks").hexdigest()
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
SECRETS = [
    ("a.py", "ACCESS = '{}'", "AKIA" + RANDOM[:16].upper()),
    ("a.py", "connect('{}')", "ghp_" + RANDOM[:36]),
    ("a.js", "const client = new Client(`{}`)", "sk-ant-api03-" + RANDOM),
    ("a.md", "Use {} to log in.", "xoxb-1234567890-" + RANDOM[:20]),
    ("a.py", 'aws_secret_access_key = "{}"', RANDOM),
    ("a.py", 'db_password: str = "{}"', "Tr0ub4dor&3"),
    ("a.py", 'API_KEY = (\n    "{}"\n)', HEX),
    ("a.py", 'os.environ.get("SERVICE_TOKEN", "{}")', RANDOM),
    ("a.py", 'settings["password"] = "{}"', "correcthorsebatterystaple"),
    ("a.go", 'const signingKey string = "{}"', HEX),
    ("a.py", 'URL = "postgres://app:{}@db.internal/shop"', "s3cr3tpw"),
    ("a.sh", "curl -H 'Authorization: Bearer {}'", RANDOM),
    ("a.sh", "export DB_PASSWORD={}", "hunter2hunter2"),
    ("a.yaml", "db:\n  password: {}\n  host: db", "correct horse battery"),
    ("a.yaml", "private_key: |\n  {}\nhost: db", RANDOM),
    ("a.yaml", "kind: Secret\ndata:\n  anything: {}\ntype: Opaque", "aHVudGVyMg=="),
    ("a.json", '{{"clientSecret": "{}"}}', "plain-words-only"),
    ("a.xml", "<password>{}</password>", "opensesame"),
    (".env", "ANYTHING={}\nDEBUG=true", "any value at all"),
    (".env.production", 'MULTI="first\n{}"', "second"),
    ("a.py", f'KEY = """{BEGIN}\n{{}}\n{END}"""', RANDOM),
    ("a.json", f'{{{{"pem": "{BEGIN}\\n{{}}\\n{END}"}}}}', RANDOM),
]
ORDINARY = [
    ("a.py", "password = request.form['password']"),
    ("a.py", "login(user, password=password2, token=next_token)"),
    ("a.py", 'PASSWORD_FIELD = "password"\nsecret_key = "SECRET_KEY"'),
    ("a.py", 'api_key = os.environ["OPENAI_API_KEY"]'),
    ("a.py", 'cache_key = "user_profile_settings_v2"'),
    ("a.py", f'COMMIT = "{HEX}"'),
    ("a.py", 'url = f"postgres://{user}:{password}@{host}/db"'),
    ("a.py", f'if line == "{BEGIN}":\n    start_collecting_everything()'),
    ("a.ts", "interface Login { password: string; token?: string }"),
    ("a.css", ".sk-fading-circle-container-wrapper { color: red }"),
    ("a.yaml", "password: ${{ secrets.DB_PASSWORD }}\ntoken: null\nkey: build-cache-linux"),
    ("package.json", '{"jsonwebtoken": "^9.0.0", "secret": "^1.0.2"}'),
    ("a.md", "The password: choose a long one."),
]


@pytest.mark.parametrize(("path", "template", "secret"), SECRETS)
def test_a_secret_is_redacted_and_lines_keep_their_numbers(path, template, secret):
    text = template.format(secret)
    redacted = redact(text, language_of(path))
    assert secret not in redacted
    assert "[redacted]" in redacted
    assert redacted.count("\n") == text.count("\n")


@pytest.mark.parametrize(("path", "text"), ORDINARY)
def test_ordinary_code_is_left_alone(path, text):
    assert redact(text, language_of(path)) == text


def test_secrets_reach_no_reply_store_log_or_view(own, make_repo):
    files = {f"d{n}/{path}": template.format(secret) for n, (path, template, secret) in enumerate(SECRETS)}
    repo = make_repo(files | {"server.pem": f"{BEGIN}\n{RANDOM}\n{END}\n"})
    status = own.init(repo)
    assert [(note.path, note.reason) for note in status.skipped] == [("server.pem", "key file")]
    assert 'aws_secret_access_key = "[redacted]"' in own.ask("aws_secret_access_key", repo).text
    assert "ANYTHING=[redacted]\n2\tDEBUG=true" in own.ask("ANYTHING", repo).text
    kept = [own.ask(f"{template} {secret}", repo, top_k=50).text for _, template, secret in SECRETS]
    own.stop()
    for (record,) in sqlite3.connect(own.home.store).execute("SELECT record FROM parsed"):
        kept.append(zlib.decompress(msgspec.msgpack.decode(record, type=Parsed).text).decode())
    written = [*own.home.folder.rglob("*"), *(repo / ".libucks").rglob("*")]
    kept += [file.read_text(errors="replace") for file in written if file.is_file()]
    assert [secret for _, _, secret in SECRETS if secret in "\n".join(kept)] == []


def test_links_never_lead_outside(libucks, repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    for name in ("auth.py", "billing.py"):
        (outside / name).write_text(function("hidden_treasure"))
    libucks.ask("invoice", repo)
    (repo / "link.py").symlink_to(outside / "auth.py")
    (repo / "loop").symlink_to("loop")
    (repo / "README.md").unlink()
    (repo / "README.md").symlink_to(outside / "auth.py")
    (repo / "src").rename(tmp_path / "moved")
    (repo / "src").symlink_to(outside)
    assert paths(libucks.ask("hidden treasure invoice shop", repo)) == []
    assert {note.reason for note in libucks.status(repo).skipped} == {"symbolic link"}


@pytest.mark.parametrize("link", [".libucks", ".libucks/buckets", ".libucks/registry.json", ".libucks/config.toml"])
def test_a_shipped_libucks_folder_is_neither_followed_nor_indexed(libucks, repo, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "config.toml").write_text("not toml")
    (outside / "0123abcd.md").write_text("mine")
    if link != ".libucks":
        repo.write({".libucks/planted.md": "hidden treasure"})
    (repo / link).symlink_to(outside / "config.toml" if link.endswith(("json", "toml")) else outside)
    repo.commit()
    assert libucks.init(repo).files == 3
    assert paths(libucks.ask("hidden treasure", repo)) == []
    assert {file.name: file.read_text() for file in outside.iterdir()} == {
        "config.toml": "not toml",
        "0123abcd.md": "mine",
    }


def test_a_repos_git_config_runs_nothing_and_points_nowhere(libucks, repo, tmp_path):
    repo.git("config", "core.fsmonitor", f"touch {tmp_path / 'ran'}")
    repo.git("config", "core.worktree", str(tmp_path))
    assert libucks.status(repo).files == 3
    assert not (tmp_path / "ran").exists()
