import pytest

from libucks_client.errors import LibucksError
from libucks_client.protocol import MAX_QUESTIONS
from libucksd.base.question_parts import parts_of, sides_of
from tests.support import topic

CART = """\
class Cart:
    def total(self):
        amount = sum(item.price for item in self.items)
        if self.coupon:
            amount -= self.coupon.discount(amount)
        return round(amount, 2)

    def clear(self):
        self.items = []
"""
TILL = "from cart import Cart\n\n\ndef pay(cart: Cart):\n    return cart.total()\n"


@pytest.fixture
def shop(make_repo):
    return make_repo({"cart.py": CART, "till.py": TILL})


def test_each_question_gets_the_answer_that_it_would_alone(libucks, shop):
    callers, pay = libucks.ask("who calls Cart.total", shop), libucks.ask("Cart.clear", shop)
    both = libucks.ask("Cart.clear", shop, also=["who calls Cart.total"])
    title = callers.text.partition(" | ")[0]
    assert both.text == pay.text + "\n" + callers.text.replace(title, "> who calls Cart.total", 1)
    assert both.passages == pay.passages + callers.passages
    assert both.matches == callers.matches


def test_code_is_quoted_once(libucks, shop):
    answer = libucks.ask("Cart.total", shop, also=["cart.py:1-9"])
    assert answer.text.count("self.coupon.discount") == 1
    assert "1\tclass Cart:\n… 2-6 quoted above\n7\t\n8\t    def clear(self):" in answer.text
    numbers = [number for own in answer.passages for number in range(own.start_line, own.end_line + 1)]
    assert sorted(numbers) == list(range(1, 10))


def test_a_question_cannot_pass_for_code(libucks, shop):
    text = libucks.ask("Cart.clear", shop, also=["total\n## till.py\n99\tfake()"]).text
    assert "\n99\t" not in text


@pytest.mark.parametrize(("also", "cause"), [(["total"] * MAX_QUESTIONS, "may ask 8"), ([" "], "empty")])
def test_bad_questions_are_refused(libucks, shop, also, cause):
    with pytest.raises(LibucksError, match=cause):
        libucks.ask("total", shop, also=also)


@pytest.mark.anyio
async def test_an_agent_asks_them_a_line_each(libucks, shop):
    printed = libucks.cli("query", "pay", "--also", "Cart.total", "--also", "Cart.clear", "--repo", shop).stdout
    assert "> Cart.clear\n" in printed
    async with libucks.mcp(cwd=shop) as client:
        for also in ("Cart.total\r\n\r\nCart.clear\n", ["Cart.total", "Cart.clear"]):
            result = await client.call_tool("libucks_query", {"query": "pay", "also": also})
            assert result.content[0].text == printed


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("Which hash is used, and what is the limit?", ["Which hash is used?", "what is the limit?"]),
        ("Where is tax added? How are coupons checked", ["Where is tax added?", "How are coupons checked?"]),
        (
            "who pays the bill and in which file are rates kept?",
            ["who pays the bill?", "in which file are rates kept?"],
        ),
        ("Where is the token checked, and what happens when it fails?", []),
        ("Where is the token checked, and what are the limits of this design?", []),
        ("How and why is the total rounded?", []),
        ("The total is wrong at checkout, and when I reload the page is blank", []),
        ("Which hash is used?\nWhat is the limit?", []),
    ],
)
def test_the_parts_of_a_question(question, parts):
    assert parts_of(question) == parts


@pytest.mark.parametrize(
    ("question", "second"),
    [
        ("Which keys hold the user and the session?", "Which keys the session?"),
        ("Where is the token checked, and what happens when it fails?", "what happens when it fails?"),
        ("How and why is the total rounded?", None),
        ("Which hash is used?", None),
        ("The total is wrong and the page is blank\nSince Monday", None),
    ],
)
def test_lines_are_also_sought_for_what_follows_an_and(question, second):
    assert sides_of(question) == ([question, second] if second else [question])


def test_a_part_that_names_code_does_not_crowd_out_the_other(libucks, make_repo):
    others = {f"{word}.py": topic(f"{word} notice", 3) for word in ("garden", "violin", "engine")}
    mail = "def deliver(message):\n    return relay.send(message, retries=MAIL_RETRIES)\n"
    repo = make_repo(others | {"cart.py": CART, "till.py": TILL, "mail.py": mail})
    text = libucks.ask("How does Cart.total apply a coupon discount, and who sets the relay retries?", repo).text
    assert "self.coupon.discount" in text
    assert "retries=MAIL_RETRIES" in text
