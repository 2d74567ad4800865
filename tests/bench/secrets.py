"""How much the secret rules hide in real repos, and how many of other scanners' forms they find."""

import argparse
import ast
import contextlib
import random
import re
import string
import subprocess
import time
import tomllib
from pathlib import Path
from re import _parser

from libucksd.source.files.reading import SkippedError, read_source
from libucksd.source.secrets import redact
from libucksd.source.syntax.languages import language_of
from tests.support import lines_of

_SAMPLES = 20
_CLASSES = {"CATEGORY_DIGIT": string.digits, "CATEGORY_WORD": string.ascii_letters + string.digits}


def hidden_lines(root, show):
    """Lines read, lines changed, and CPU seconds."""
    total = changed = seconds = 0
    for path in subprocess.check_output(["git", "-C", root, "ls-files", "-z"], text=True).split("\0")[:-1]:
        with contextlib.suppress(SkippedError, OSError):
            data = read_source(root, path, 2 << 20)[0]
            if b"\0" in data[:8000]:
                continue
            lines = lines_of(data)
            began = time.process_time()
            redacted = redact("\n".join(lines), language_of(path))
            seconds += time.process_time() - began
            total += len(lines)
            for number, (line, kept) in enumerate(zip(lines, redacted.split("\n"), strict=True), 1):
                if line != kept:
                    changed += 1
                    at = kept.find("[redacted]")
                    if show:
                        print(f"{root.name}/{path}:{number}\t{line[max(at - 60, 0) : at + 50].strip()}")
    return total, changed, seconds


def sample(pattern, choose):
    """A random text that a parsed regular expression matches."""
    text = ""
    for operation, value in pattern:
        match str(operation):
            case "LITERAL":
                text += chr(value)
            case "ANY" if len(pattern) > 1:  # Between other parts, it is a dot that was not escaped.
                text += "."
            case "ANY" | "NOT_LITERAL":
                text += choose.choice(string.ascii_letters + string.digits)
            case "IN":
                text += choose.choice(members(value))
            case "BRANCH":
                text += sample(choose.choice(value[1]), choose)
            case "SUBPATTERN":
                text += sample(value[3], choose)
            case "MAX_REPEAT" | "MIN_REPEAT":
                count = choose.randint(value[0], min(value[1], value[0] + 16))
                text += "".join(sample(value[2], choose) for _ in range(count))
    return text


def members(items):
    found = ""
    for operation, value in items:
        match str(operation):
            case "NEGATE":
                return string.ascii_letters + string.digits
            case "LITERAL":
                found += chr(value)
            case "RANGE":
                found += "".join(map(chr, range(value[0], value[1] + 1)))
            case "CATEGORY":
                found += _CLASSES.get(str(value), " ")
    return found


def gitleaks_forms(checkout):
    """Each rule, with lines that it matches. A rule that needs a vendor's name gets a variable named as the rule is."""
    choose = random.Random(0)
    for rule in tomllib.loads((checkout / "config/gitleaks.toml").read_text())["rules"]:
        pattern = re.sub(r"\(\?i\)|\\z", "", rule.get("regex", "")).replace("[[:alnum:]]", "[A-Za-z0-9]")
        pattern = pattern.replace(r"""(?:[\x60'"\s;]|\\[nr]|$)""", "")
        vendor, _, value = pattern.rpartition(r"""[\x60'"\s=]{0,5}""")
        name = rule["id"].replace("-", "_") if vendor else "value"
        if value:
            secrets = [sample(_parser.parse(value), choose).strip(' \t\r\n"') for _ in range(_SAMPLES)]
            yield rule["id"], [(s if re.search(r"\s", s) else f'{name} = "{s}"', s) for s in secrets]


def detect_secrets_forms(checkout):
    """Each of its test files, with the strings there in which it finds a secret. It must be installed."""
    from detect_secrets.core.scan import scan_line
    from detect_secrets.settings import default_settings

    with default_settings():
        for file in sorted(checkout.glob("tests/plugins/*_test.py")):
            tree = ast.parse(file.read_text())
            lines = {n.value for n in ast.walk(tree) if isinstance(n, ast.Constant) and isinstance(n.value, str)}
            module = {}
            with contextlib.suppress(Exception):
                exec(compile(tree, file, "exec"), module)
            lines |= {case[0] for name in module if name.endswith("_CASES") for case in module[name] if case[1]}
            found = [(line, secret) for line in sorted(map(str, lines)) for secret in scan_line(line)]
            yield file.stem, [(line, s.secret_value) for line, s in found if "Entropy" not in s.type]


def report(name, forms):
    forms = [(rule, cases) for rule, cases in forms if cases]
    whole = found = 0
    for rule, cases in forms:
        missed = [line for line, secret in cases if secret in redact(line, language_of("a.txt"))]
        whole += not missed
        found += len(cases) - len(missed)
        if missed:
            print(f"  {rule}: {len(missed)} of {len(cases)} missed, such as {missed[0][:110]!r}")
    print(f"{name}: {whole} of {len(forms)} rules in full; {found} of {sum(len(c) for _, c in forms)} lines")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", type=Path, nargs="*")
    parser.add_argument("--show", action="store_true", help="print each changed line, to be judged by reading")
    parser.add_argument("--gitleaks", type=Path, help="a checkout of it")
    parser.add_argument("--detect-secrets", type=Path, help="a checkout of it")
    arguments = parser.parse_args()
    if arguments.repos:
        total, changed, seconds = map(
            sum, zip(*(hidden_lines(r, arguments.show) for r in arguments.repos), strict=True)
        )
        print(f"{changed:,} of {total:,} lines are changed, in {seconds:.1f} CPU seconds")
    if arguments.gitleaks:
        report("gitleaks", gitleaks_forms(arguments.gitleaks))
    if arguments.detect_secrets:
        report("detect-secrets", detect_secrets_forms(arguments.detect_secrets))
