import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from libucksd.source.secrets import redact
from libucksd.source.syntax.languages import language_of
from tests.secret_forms import BEGIN, END, ORDINARY, RANDOM, SECRETS
from tests.support import NO_EMBEDDINGS, function, paths


@pytest.mark.parametrize("line_end", ["\n", " \t\n"])
def test_each_form_loses_its_secret_and_nothing_else(line_end):
    for path, form, secret in SECRETS:
        form = form.replace("\n", line_end)
        hidden = "\n".join("[redacted]" for _ in secret.split("\n"))
        assert redact(form.replace("§", secret), language_of(path)) == form.replace("§", hidden)


@pytest.mark.parametrize(("path", "text"), ORDINARY)
def test_ordinary_code_is_left_alone(path, text):
    assert redact(text, language_of(path)) == text


@settings(max_examples=500)
@given(st.randoms(use_true_random=True), st.sampled_from([("a.py", "SECRET_KEY = '§'"), ("a.yml", "SECRET_KEY: §")]))
def test_any_key_that_django_generates(random, place):
    path, form = place
    key = "".join(random.choices(string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)", k=50))
    assert redact(form.replace("§", key), language_of(path)) == form.replace("§", "[redacted]")


def test_secrets_reach_no_reply_store_log_or_view(own, make_repo):
    files = {f"d{n}/{path}": form.replace("§", secret) for n, (path, form, secret) in enumerate(SECRETS)}
    repo = make_repo(files | {"server.pem": f"{BEGIN}\n{RANDOM}\n{END}\n"})
    status = own.init(repo)
    assert [(note.path, note.reason) for note in status.skipped] == [("server.pem", "key file")]
    assert 'aws_secret_access_key = "[redacted]"' in own.ask("aws_secret_access_key", repo).text
    assert "ANYTHING=[redacted]\n2\tDEBUG=true" in own.ask("ANYTHING", repo).text
    replies = [own.ask(f"password {secret}", repo, top_k=50).text for secret in {case[2] for case in SECRETS}]
    kept = "\n".join([*replies, own.everything_kept(repo)])
    # A bucket's label may have the words of a setting's name, and one secret is such a word.
    assert [secret for _, form, secret in SECRETS if secret in kept and secret not in form.lower()] == []


@pytest.mark.parametrize("way", ["forget", "exclude", "exclude once deleted", "exclude while stopped", "gitignore"])
def test_leaving_a_file_out_removes_its_earlier_versions(own, repo, way):
    for version in ("walnut", "hazelnut", "chestnut"):
        repo.write({"private/plans.txt": f"The {version} is under the mat."})
        assert version in own.ask("under the mat", repo).text
    own.home.store.with_suffix(".damaged").write_text("walnut")
    if way == "exclude once deleted":
        (repo / "private/plans.txt").unlink()
        own.ask("invoice", repo)
    elif way == "exclude while stopped":
        own.stop()
    if way == "forget":
        own.forget(repo)
    else:
        if way == "gitignore":
            repo.write({".gitignore": "private/"})
        else:
            own.configure(NO_EMBEDDINGS + '[index]\nexclude = ["private/"]\n')
        assert paths(own.ask("invoice mat", repo)) == ["src/billing.py"]
    kept = own.everything_kept(repo)
    assert [nut for nut in ("walnut", "hazelnut", "chestnut") if nut in kept] == []
    assert ("compute_invoice_total" in kept) == (way != "forget")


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


def test_a_setting_in_a_string_keeps_its_closing_quote():
    text = 'env = [\n    "SECRET_KEY = beepbeep",\n]\n'
    assert redact(text, language_of("pyproject.toml")) == text.replace("beepbeep", "[redacted]")
