"""A loopback server that speaks the chat protocols of Anthropic, OpenAI and Ollama, and fails on request."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class StandIn(ThreadingHTTPServer):
    """Each request takes the next of `script` as changes to `usual`. A `model` there makes more from the request."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.usual = {"text": "It adds tax in `compute_invoice_total`.", "status": 200, "stop": "end", "delay": 0}
        self.script, self.requests, self.headers = [], [], []
        self.running = self.most_at_once = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def config(self, provider, text=""):
        url = f"http://127.0.0.1:{self.server_port}"
        model = "" if provider == "anthropic" else 'model = "stand-in"\n'
        return (
            f'[text]\nprovider = "{provider}"\n{text}\n[{provider}]\nbase_url = "{url}"\napi_key = "made-up"\n{model}'
        )

    def handle_error(self, *_):
        pass  # A client that gave up.


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.headers.append(self.headers)
        plan = server.usual | (server.script.pop(0) if server.script else {})
        plan |= plan["model"](server.requests[-1]) if "model" in plan else {}
        server.running += 1
        server.most_at_once = max(server.most_at_once, server.running)
        time.sleep(plan["delay"])
        server.running -= 1
        self.send_response(plan["status"])
        self.send_header("Retry-After", str(plan.get("retry_after", 0.01)))
        self.send_header("Content-Type", "text/event-stream" if plan["status"] == 200 else "application/json")
        self.end_headers()
        if plan["status"] != 200:
            error = {"type": "error", "error": {"type": "some_error", "message": plan.get("error", "Busy")}}
            return self.wfile.write(json.dumps(error).encode())
        speak = {"/v1/messages": _anthropic, "/chat/completions": _openai, "/api/chat": _ollama}[self.path]
        for piece in [plan["raw"]] if "raw" in plan else speak(plan):
            self.wfile.write(piece.encode())
            time.sleep(plan.get("pace", 0))

    def log_message(self, *_):
        pass


def _pieces(plan):
    return [plan["text"][start : start + 5] for start in range(0, len(plan["text"]), 5)]


def _anthropic(plan):
    def event(kind, **fields):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    usage = {"input_tokens": 100, "output_tokens": 0}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    yield event("message_start", message=message)
    yield event("content_block_start", index=0, content_block={"type": "text", "text": ""})
    for piece in _pieces(plan):
        yield event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})
    if plan["stop"] == "error":
        yield event("error", error={"type": "overloaded_error", "message": "Overloaded"})
    elif plan["stop"] != "broken":
        reason = {"end": "end_turn", "length": "max_tokens", "refusal": "refusal"}[plan["stop"]]
        yield event("content_block_stop", index=0)
        yield event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 20})
        yield event("message_stop")


def _openai(plan):
    for piece in _pieces(plan):
        yield f"data: {json.dumps({'choices': [{'delta': {'content': piece}}]})}\n\n"
    if plan["stop"] != "broken":
        reason = {"end": "stop", "length": "length", "refusal": "content_filter"}[plan["stop"]]
        usage = {"prompt_tokens": plan.get("read", 500), "total_tokens": 120}
        yield f"data: {json.dumps({'choices': [{'delta': {}, 'finish_reason': reason}], 'usage': usage})}\n\n"
        yield "data: [DONE]\n\n"


def _ollama(plan):
    for piece in _pieces(plan):
        yield json.dumps({"message": {"content": piece}, "done": False}) + "\n"
    if plan["stop"] != "broken":
        yield json.dumps({"message": {"content": ""}, "done": True, "done_reason": plan["stop"]}) + "\n"
