"""What a trace gives beyond its calls: conditions, described ends, gaps, events, and the client's side of a flow."""

import pytest

from libucksd.search.intents.traces.conditions import lines_leading_to
from libucksd.search.intents.traces.key_lines import PLAIN, key_lines, statements, with_records
from tests.support import Repo

APP = {
    "web/Keys.vue": """<template>
  <div @keydown="onKey"></div>
</template>
<script setup>
function onKey(event) {
  if (event.key === "z") {
    canvas.zoom(diagram);
  }
}
</script>
""",
    "post/outbox.ts": """export class Outbox {
  constructor(@InjectQueue(QueueName.LETTERS) private pending: Queue) {}

  async queueLetter(letter) {
    await this.pending.add(Jobs.STAMP, letter);
  }
}
""",
    "post/sorter.ts": """@Processor(QueueName.LETTERS)
export class Sorter {
  async process(job) {
    switch (job.name) {
      case Jobs.STAMP:
        stampLetter(job.data);
        break;
      case Jobs.SHRED:
        shredLetter(job.data);
    }
  }
}

function stampLetter(letter) {}

function shredLetter(letter) {}
""",
    "web/Note.vue": """<template>
  <button @click="onArchive">Archive</button>
  <button @click="mute">Mute</button>
</template>
<script setup>
import { sendArchive } from "./api";

async function onArchive() {
  await sendArchive(props.id);
  goHome();
}

function mute() {
  socket.emit("muteChannel", props.id);
}
</script>
""",
    "web/api.js": 'export function sendArchive(id) {\n  return fetch(`/notes/${id}/archive`, { method: "POST" });\n}\n',
    "live/server.js": """function serve(socket) {
  socket.on("muteChannel", (id) => {
    silence(id);
  });
  socket.on("leaveChannel", (id) => {
    forget(id);
  });
  scheduler.every("purge-rooms", () => {
    forget(0);
  });
}

function silence(id) {
  db.rooms.update(id, { muted: true });
}

function forget(id) {
  db.rooms.delete(id);
}
""",
    "app/views.py": """from flask import Flask
from app.models import Archive

app = Flask(__name__)


@app.post("/notes/<id>/archive")
def archive_note(id):
    Archive.objects.create(note=id)
    return "done"


@app.post("/timers/<id>/stop")
def finish(id):
    store_timer(id)


def store_timer(id):
    session.flush()
""",
    "app/models.py": """class Archive:
    pass


@receiver(post_save, sender=Archive)
def tell_owner(sender, instance):
    mailer.send(instance.owner)


@receiver(post_delete, sender=Archive)
def tidy_shelf(sender, instance):
    shelf.remove(instance)


@listens_for(Session, "before_flush")
def before_flush(session):
    compute_rate(session)


def compute_rate(session):
    return session.hours * 2
""",
    "api/views.py": """from rest_framework import routers, serializers, viewsets


class ReviewSerializer(serializers.ModelSerializer):
    def create(self, data):
        data["author"] = self.context["request"].user
        return super().create(data)


class ReviewViewSet(viewsets.ModelViewSet):
    serializer_class = ReviewSerializer


router = routers.DefaultRouter()
router.register("reviews", ReviewViewSet)
urlpatterns = router.urls
""",
}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("details") / "app", APP)


def body(text):
    lines = text.splitlines()
    return list(statements(lines, range(1, len(lines) + 1)))


def test_a_call_comes_with_its_conditions_and_the_exits_before_it():
    code = """wanted = data.pop("notify")
if not user:
    return
for tag in tags:
    if not tag:
        continue
try:
    if broken:
        raise Retry()
except Retry:
    pass
if mode == 1:
    skip()
elif wanted:
    notify()"""
    assert lines_leading_to(body(code), [15]) == [
        '1 wanted = data.pop("notify")',
        "2 if not user: return",
        "14 elif wanted:",
        "15  notify()",
    ]


def test_writes_that_do_not_fit_are_named():
    lines = key_lines(body("db.tags.delete(id)\ndb.notes.delete(id)\ndb.files.delete(id)"), (), 30, PLAIN).lines
    assert lines == ["1 db.tags.delete(id)", "… more writes at 2, 3"]


def test_a_long_record_keeps_the_names_of_its_fields():
    fields = "".join(f"  field{n}: original.field{n},\n" for n in range(20))
    text = with_records(body(f"copy = Note{{\n{fields}}}"))[0].text
    assert "field0: original.field0" in text
    assert text.endswith("field18, field19)")


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("how does purge-rooms reach forget", '`purge-rooms` is taken as "purge-rooms" live/server.js:8'),
        ("how does the stop endpoint reach store_timer", "`the stop endpoint` is taken as finish app/views.py:14"),
        ("how does mute reach silence", """mute → "muteChannel" (possibly, by the event's name) → silence"""),
    ],
)
def test_described_ends_and_named_events(libucks, app, question, line):
    assert line in libucks.ask(question, app).text.splitlines()


def test_a_call_deep_in_a_long_statement_is_quoted(libucks, make_repo):
    fields = "".join(f'        "X-Header-{n}": "value",\n' for n in range(9))
    code = f'def post():\n    send({{\n{fields}        "Sig": sign_it(),\n    }})\n\n\ndef sign_it():\n    pass\n'
    assert '12\t        "Sig": sign_it(),' in libucks.ask("post -> sign_it", make_repo({"a.py": code})).text


def test_another_event_leads_nowhere(libucks, app):
    assert "No call path found" in libucks.ask("how does mute reach forget", app).text


def test_a_path_crosses_a_queue_to_the_case_for_its_job(libucks, app):
    text = libucks.ask("how does queueLetter reach stampLetter", app).text
    assert "Sorter.process (possibly, by the queue's name) → stampLetter" in text
    assert "No call path found" in libucks.ask("how does queueLetter reach shredLetter", app).text


def test_a_gap_lies_between_the_way_down_and_the_way_up(libucks, app):
    lines = libucks.ask("how does finish reach compute_rate", app).text.splitlines()
    expected = [
        "Down from the start: finish → store_timer",
        "19 session.flush()",
        "Gap: no source was seen to call before_flush. By its name, a library may run it in line 19",
        "On to the goal: before_flush → compute_rate",
    ]
    assert [own for own in lines if own in expected] == expected


def test_a_flow_goes_from_the_button_to_the_signal(libucks, app):
    text = libucks.ask("what happens when a user archives a note", app).text
    parts = ["Set off by web/Note.vue:2", "10 goHome();", "POST /notes/{id}/archive", "7 mailer.send(instance.owner)"]
    assert sorted(parts, key=text.index) == parts
    assert "tidy_shelf" not in text


def test_a_flow_crosses_a_socket(libucks, app):
    text = libucks.ask("what happens when a user mutes a channel", app).text
    assert "Set off by web/Note.vue:3" in text
    assert "db.rooms.update" in text and "db.rooms.delete" not in text


def test_a_class_that_a_library_runs_leads_to_its_serializer(libucks, app):
    text = libucks.ask("what happens when a user creates a review with stars and a comment", app).text
    assert "→ ReviewSerializer.create (its library may run it)" in text


def test_a_condition_goes_on_after_a_line_that_ends_in_an_operator():
    lines = ["if (big && !resize) ||", "  (small && !thumbs) {", "  return raw()", "}"]
    assert next(statements(lines, range(1, 5))).text == "if (big && !resize) || (small && !thumbs) {"


def test_a_start_that_only_a_control_speaks_for_is_unsure(libucks, app):
    text = libucks.ask("what happens when a user zooms the diagram canvas", app).text
    assert "Set off by web/Keys.vue:2" in text and "Unsure: no handler is named" in text


def test_an_end_may_be_a_file_and_a_step_on_the_way_is_not_the_goal(libucks, make_repo):
    files = {
        "api/create.py": "from push import push_note\n\n\ndef run():\n    push_note()\n",
        "push.py": "def push_note():\n    fetch_url()\n\n\ndef fetch_url():\n    pass\n",
    }
    text = libucks.ask("how does api/create.py reach fetch_url through push_note", make_repo(files)).text
    assert "run → push_note → fetch_url" in text.split("\n")


def test_a_path_through_a_java_constructor_does_not_take_its_whole_class(libucks, make_repo):
    files = {
        "Shop.java": "class Shop {\n  void open() {\n    new Till();\n  }\n}\n",
        "Till.java": "class Till {\n  Till() {\n    count();\n  }\n\n"
        "  void count() {\n    ring();\n  }\n\n  void ring() {\n  }\n}\n",
    }
    reply = libucks.ask("how does Shop.open reach Till.ring", make_repo(files)).text
    assert "Shop.open → Till.Till → Till.count → Till.ring" in reply
