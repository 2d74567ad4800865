"""Times the everyday commands, warm, and what the git hooks add to a commit."""

from statistics import median

from tests.bench.common import arguments, copy_of, scratch, timed

if __name__ == "__main__":
    args = arguments(__doc__, "repos+")
    with scratch() as (libucks, folder):
        repos = [copy_of(source, folder) for source in args.repos]
        for repo in repos:
            libucks.init(repo)
        for repo in repos:
            path = libucks.query("main", repo).passages[0].path
            bucket = libucks.status(repo).largest_buckets[0].bucket_id
            commands = [
                *(["query", question] for question in ("what is this project", "who calls update", '"not supported"')),
                ["query", "how are errors reported", *(word for other in repos for word in ("--repo", other))],
                ["setup", "--agent", "claude"],
                ["note", "add", "A note.", "--on", path],
                ["note", "list"],
                ["note", "export", folder / f"{repo.path.name}.json"],
                ["note", "import", folder / f"{repo.path.name}.json"],
                ["map"],
                ["map", "--html", folder / f"{repo.path.name}.html"],
                ["show", bucket],
                ["doctor"],
                ["status", "--why", path],
                ["config"],
                ["logs"],
            ]
            for command in commands:
                seconds = [timed(libucks.cli, *command, cwd=repo, env={"HOME": str(folder / "user")}) for _ in range(3)]
                print(f"{repo.path.name:10} {median(seconds):.2f} s  {' '.join(map(str, command[:2]))}", flush=True)
            plain = median(timed(repo.commit) for _ in range(9))
            libucks.cli("install-hooks", "--repo", repo)
            hooked = median(timed(repo.commit) for _ in range(9))
            print(f"{repo.path.name:10} a commit takes {1000 * plain:.0f} ms, and {1000 * hooked:.0f} ms with hooks")
