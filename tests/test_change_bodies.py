"""The tests that are quoted beside a change, and keys that are not a class's fields."""

import pytest

from libucksd.source.syntax.definitions import find_definitions
from libucksd.source.syntax.languages import language_of
from tests.support import Repo

TAX = "def tax(amount):\n    return amount * 2\n"
TEST = "\n\n@pytest.mark.slow\ndef test_{0}():\n    amount = {0}\n    assert tax(amount) == {0} * 2\n"
SCRIPT = "export function fee(amount) {\n  return amount * 2;\n}\n"
SPEC = """import { fee } from "./fee";

describe("fee", () => {
  it("doubles", () => {
    const due = fee(4);
    expect(due).toBe(8);
  });
  it("is apart", () => {
    expect("unrelated").toBeTruthy();
  });
});
"""
FORM = """class Form {
  @Max(9, { message: "too many", context: { code: 1 }, each: () => true })
  days = 1;
  limiter = limit({ burst: 2 });
  sizes = { small: 3 };
}
const settings = define({ port: 80 });
"""


@pytest.mark.parametrize(("count", "is_quoted"), [(2, True), (3, False)])
def test_a_few_direct_tests_are_quoted_whole(libucks, tmp_path, count, is_quoted):
    tests = "import pytest\nfrom tax import tax\n" + "".join(TEST.format(number) for number in range(count))
    files = {"tax.py": TAX, "tests/test_tax.py": tests, "fee.js": SCRIPT, "fee.spec.js": SPEC}
    repo = Repo.create(tmp_path / "shop", files)
    repo.write({"tax.py": TAX.replace("2", "3"), "fee.js": SCRIPT.replace("2", "3")})
    text = libucks.ask("which tests should I run", repo).text
    for line in ("@pytest.mark.slow", "amount = 0", "assert tax(amount) == 1 * 2"):
        assert (line in text) == is_quoted
    assert "expect(due).toBe(8);\n7\t" in text
    assert "unrelated" not in text


@pytest.mark.parametrize("path", ["form.ts", "form.js"])
def test_keys_in_decorators_and_values_are_not_members(path):
    found = {own.name: [child.name for child in own.children] for own in find_definitions(FORM, language_of(path))}
    assert found == {"Form": ["days", "limiter", "sizes"], "settings": ["port"]}
