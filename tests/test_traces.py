"""Call paths, and flows from an entry point."""

import pytest

from libucksd.search.intents.table import intents_of
from libucksd.search.intents.traces.key_lines import CHECKING, key_lines, statements
from tests.support import Repo, function

SHOP = {
    "shop/views.py": '''from shop.accounts import Accounts
from shop.log import note


def reset_password(request, accounts: Accounts):
    """Handle the form with which a user resets a password."""
    note("reset")
    user = accounts.find_by_token(request.token)
    accounts.change_password(user, request.password)
    return "done"


def show_prices(request):
    note("prices")
    return request.prices
''',
    "shop/accounts.py": """from shop.mail import Mailer


class Accounts:
    def __init__(self, mailer: Mailer):
        self.mailer = mailer

    def find_by_token(self, token):
        return {"token": token}

    def change_password(self, user, password):
        user["password"] = password[::-1]
        self.mailer.deliver(user, "Your password was changed")
""",
    "shop/mail.py": """class Mailer:
    def deliver(self, user, text):
        raise NotImplementedError


class SmtpMailer(Mailer):
    def deliver(self, user, text):
        return open_socket(user, text)


def open_socket(user, text):
    return len(text)
""",
    "shop/app.py": """from flask import Flask
from shop.jobs import sweep

app = Flask(__name__)


@app.post("/sweeps/<kind>")
def start_sweep(kind):
    return sweep()
""",
    "web/api.js": 'export function askForASweep() {\n  return fetch("/sweeps/all", { method: "POST" });\n}\n',
    "web/page.js": 'import { askForASweep } from "./api";\n\nexport function onClick() {\n  askForASweep();\n}\n',
    "shop/ways.py": """def either(flag):
    return left() if flag else right()


def left():
    return middle()


def right():
    return middle()


def middle():
    return last()


def last():
    return send("ghp_%s")
"""
    % ("a1B2c3D4e5F6" * 3),
    "shop/log.py": "def note(text):\n    print(text)\n",
    "shop/jobs.py": """from shop.accounts import Accounts
from shop.mail import open_socket as connect


def nightly(pool):
    pool.submit(sweep)


def sweep():
    connect(None, "")
    return Accounts(None)


def guess(thing):
    thing.change_password(None, "")
""",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("traces") / "shop", SHOP)


@pytest.mark.parametrize(
    ("question", "kind", "subjects"),
    [
        ("How does main reach Store.save?", "call path", ["main", "Store.save"]),
        ("does `run()` ever call close", "call path", ["run", "close"]),
        ("call path from run to close", "call path", ["run", "close"]),
        ("show me the chain between run and close", "call path", ["run", "close"]),
        ("how do we get from run to close", "call path", ["run", "close"]),
        ("is close reachable from run", "call path", ["run", "close"]),
        ("Trace the calls from run to close for me.", "call path", ["run", "close"]),
        ("How does run end up calling close? Give me the chain.", "call path", ["run", "close"]),
        ("what happens when POST /api/x is called", "flow", ["POST /api/x"]),
        ("Explain what happens, from the UI down to the database, when a user pays.", "flow", ["pays"]),
        ("Walk me through what happens on the server when someone merges tags", "flow", ["merges tags"]),
        ("A script sends mail. What happens next?", "flow", ["A script sends mail next"]),
        ("how does the stop endpoint reach Rates.compute", "call path", ["the stop endpoint", "Rates.compute"]),
        ("Trace the calls from the send-mail task down to deliver.", "call path", ["the send-mail task", "deliver"]),
        ("run -> close", "call path", ["run", "close"]),
        ("What happens when a user resets a password?", "flow", ["resets a password"]),
        ("what happens on the server when an order is submitted", "flow", ["an order is submitted"]),
        ("what happens when a webhook arrives", "flow", ["a webhook"]),
        ("walk me through the checkout flow", "flow", ["the checkout"]),
        ("trace how a page is exported, step by step", "flow", ["a page is exported"]),
        ("what happens when Store.save is called", "flow", ["Store.save"]),
        ("trace run", "flow", ["run"]),
        ("What happens when a client sends POST /orders/{id}?", "flow", ["POST /orders/{id}"]),
        ("trace `/orders`", "flow", ["/orders"]),
    ],
)
def test_wordings(question, kind, subjects):
    first = next(intents_of(question))
    assert (first.kind.name, list(first.subjects)) == (kind, subjects)


@pytest.mark.parametrize(
    "question",
    [
        "what happens when the token has expired",
        "what happens when a user is not logged in",
        "Trace logs are empty. They were fine last week.",
        "how does a new order reach the payment provider",
        "how does the cache decide to call the server",
        "The login flow breaks\nwhat happens when a user signs in is that nothing loads",
    ],
)
def test_a_condition_or_a_report_is_no_trace(question):
    assert not {intent.kind.name for intent in intents_of(question)} & {"call path", "flow"}


def test_a_path_has_one_call_site_for_each_step(libucks, shop):
    answer = libucks.ask("how does reset_password reach open_socket", shop)
    assert "reset_password → Accounts.change_password → SmtpMailer.deliver (an override) → open_socket" in answer.text
    assert "may reach open_socket in 3 calls" in answer.text
    sites = [(own.path, own.line) for own in answer.matches]
    assert sites == [("shop/views.py", 9), ("shop/accounts.py", 13), ("shop/mail.py", 8)]
    for path, line in sites:
        assert any(own.path == path and own.start_line <= line <= own.end_line for own in answer.passages)
    assert answer.text.splitlines()[-1] == "12\t    return len(text)"


def test_a_path_takes_a_guess_that_only_the_search_from_the_goal_makes(libucks, make_repo):
    files = {f"p{n}.py": f"class Mailer{n}:\n    def send(self):\n        open_{n}()\n" for n in range(5)}
    files["p1.py"] += function("open_1")
    files["run.py"] = function("reset_it", "mail_it()") + function("mail_it", "MAILERS.get(kind).send()")
    text = libucks.ask("how does reset_it reach open_1", make_repo(files)).text
    assert "reset_it → mail_it → Mailer1.send (possibly) → open_1" in text


def test_a_path_ends_at_a_librarys_call_and_not_in_a_mock(libucks, make_repo):
    files = {
        "mail.ts": "export function sendInvite(transport) {\n  return transport.sendMail({});\n}\n",
        "mail.test.ts": "const sendMail = vi.fn(async () => ({}));\n",
    }
    answer = libucks.ask("how does sendInvite reach sendMail", make_repo(files))
    assert "sendInvite → sendMail\n" in answer.text
    assert [(own.path, own.start_line, own.end_line) for own in answer.passages] == [("mail.ts", 1, 2)]


def test_a_flow_goes_to_a_server_action_and_not_into_a_hook_that_reads(libucks, make_repo):
    actions = """"use server";

export const addCommentAction = client
  .use(limit(10))
  .action(async ({ input }) => {
    await db.comment.create(input);
  });
"""
    form = """import { addCommentAction } from "./actions";

function useUser() {
  const user = readContext();
  if (!user) throw new Error("no user");
  return user;
}

export function CommentForm() {
  const user = useUser();
  const { execute } = useAction(addCommentAction);
  return execute(user);
}
"""
    repo = make_repo({"actions.ts": actions, "form.tsx": form})
    text = libucks.ask("what happens when a guest adds a comment", repo).text
    assert "From addCommentAction" in text and "4 .use(limit(10))" in text
    text = libucks.ask("trace CommentForm", repo).text
    assert "db.comment.create" in text and "→ useUser" not in text


@pytest.mark.parametrize(
    ("question", "chain"),
    [
        ("how does nightly reach open_socket", "nightly → sweep (passed on) → open_socket"),
        ("how does askForASweep reach sweep", "askForASweep → start_sweep (over HTTP) → sweep"),
        ("how does POST /sweeps/old reach open_socket", "start_sweep → sweep → open_socket"),
        ("how does sweep reach Accounts.__init__", "sweep → Accounts.__init__"),
        ("how does guess reach Mailer.deliver", "guess → Accounts.change_password (possibly) → Mailer.deliver"),
    ],
)
def test_callbacks_aliases_constructors_and_guesses(libucks, shop, question, chain):
    assert chain in libucks.ask(question, shop).text.split("\n")


def test_no_path_says_what_was_followed(libucks, shop):
    answer = libucks.ask("how does show_prices reach open_socket", shop)
    assert "No call path found from show_prices to open_socket, through the 2 definitions" in answer.text
    assert "Gap: no source was seen to call start_sweep" in answer.text
    assert "On to the goal: start_sweep → sweep → open_socket" in answer.text
    assert [lead.name for lead in answer.leads] == ["SmtpMailer.deliver"]
    assert "No such symbol" in libucks.ask("how does show_prices reach close_socket", shop).text


def test_a_model_that_is_created_is_saved_and_super_goes_only_up(libucks, make_repo):
    models = """class Base:
    def save(self):
        announce_it()


class Like(Base):
    def save(self):
        super().save()


class Move(Base):
    def save(self):
        pack_boxes()


def like_post():
    Like.objects.create()
"""
    repo = make_repo({"models.py": models + function("announce_it") + function("pack_boxes")})
    text = libucks.ask("how does the v1 like_post reach announce_it", repo).text
    assert "like_post → Like.save → Base.save → announce_it" in text
    assert "No call path found" in libucks.ask("how does like_post reach pack_boxes", repo).text


def test_a_guess_whose_receiver_fits_goes_before_a_shorter_one(libucks, make_repo):
    files = {f"providers/p{n}.py": f"class Chat{n}:\n    def send(self):\n        pass\n" for n in range(5)}
    files["run.py"] = function("run_checks", "ping_host(); alert_all()") + function("ping_host", "socket.send()")
    files["run.py"] += function("alert_all", "alert_one()") + function("alert_one", "providers[0].send()")
    text = libucks.ask("how does run_checks reach Chat1.send", make_repo(files)).text
    assert "alert_one → Chat1.send (possibly)" in text
    assert "ping_host →" not in text


def test_no_path_keeps_the_callers_of_namesakes_apart(libucks, make_repo):
    files = {f"{side}.py": function("post_link") + function(f"{side}_form", "post_link()") for side in ("web", "cli")}
    text = libucks.ask("how does idle_loop reach post_link", make_repo({**files, "a.py": function("idle_loop")})).text
    assert "Other callers of post_link in web.py:\nweb.py:3-4 web_form\n" in text
    assert "cli_form cli.py:3-4\n4 post_link()\npost_link cli.py:1-2" in text


def test_a_flow_begins_at_the_entry_point_and_follows_its_calls(libucks, shop):
    answer = libucks.ask("what happens when a user resets a password", shop)
    assert "From reset_password" in answer.text
    lines = answer.text.splitlines()
    assert "9 accounts.change_password(user, request.password)" in lines
    assert "→ Accounts.change_password shop/accounts.py:11-13" in lines
    assert "Handle the form" not in answer.text
    assert "SmtpMailer.deliver" in answer.text
    assert "show_prices" not in answer.text


def test_paths_that_are_as_short_are_given_too(libucks, shop):
    lines = libucks.ask("either -> last", shop).text.splitlines()
    assert {"either → left → middle → last", "or either → right → middle → last"} <= set(lines)


def test_a_flow_opens_with_the_route_and_its_client(libucks, shop):
    assert libucks.ask("what happens when POST /sweeps/all is called", shop).text.splitlines()[1:5] == [
        """Requested from askForASweep web/api.js:2 `return fetch("/sweeps/all", { method: "POST" });`""",
        " called by onClick web/page.js:4 `askForASweep();`",
        "POST /sweeps/{kind} shop/app.py:7",
        "start_sweep shop/app.py:8-9 (all but comments, logging and error plumbing)",
    ]


def test_a_flow_holds_no_secret(libucks, shop):
    text = libucks.ask("trace last", shop).text
    assert "return send(" in text and "a1B2c3D4e5F6" not in text


def test_key_lines_are_whole_statements_under_their_conditions():
    lines = """// Checks first.
const label = name.trim();
if (!order) {
  throw new Missing(
    "order ("
  );
} else {
  count += 1;
  await db.orders
    .update({
      id,
    });
}""".splitlines()
    assert key_lines(list(statements(lines, range(1, len(lines) + 1))), (), 500, CHECKING).lines == [
        "3 if (!order) {",
        '4  throw new Missing("order (");',
        "7 } else { …",
        "9  await db.orders.update({ id, });",
    ]


@pytest.mark.parametrize("budget", [50, 120, 400])
def test_a_small_budget_is_kept(libucks, shop, budget):
    for question in ("trace reset_password", "reset_password -> open_socket"):
        assert "reset_password" in libucks.ask(question, shop, max_tokens=budget).text
