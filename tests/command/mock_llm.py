"""A scripted stand-in for OpenAI-compatible servers, on loopback. It plays dialects and faults.

    server = mock_llm(dialect="ollama", faults={3: "cut"})    # the fixture, from conftest.py
    server.url, server.requests

As a program, for --serve: python mock_llm.py '{"port": 0, "dialect": "vllm"}'.
A prompt's tokens are its words and TEMPLATE_TOKENS more.
"""

import json
import os
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

TEMPLATE_TOKENS = 10
OWNERS = {"llama.cpp": "llamacpp", "vllm": "vllm", "sglang": "sglang", "ollama": "library"}
DIALECTS = [*OWNERS, "lmstudio", "transformers", "generic"]
STANDARD_FIELDS = {"model", "messages", "temperature", "max_tokens", "stream", "stream_options"}
STANDARD_FIELDS |= {"logprobs", "top_logprobs", "generation_config"}


def fastapi(*routes):
    return {"/openapi.json": {"info": {"title": "FastAPI"}, "paths": {r: {} for r in routes}}}


@dataclass
class Script:
    dialect: str = "llama.cpp"
    models: tuple = ("tiny",)
    port: int = 0
    key: str = ""
    # From a request's body to its tokens: texts, or {text: logprob} with the likeliest taken.
    reply: object = None
    natural_tokens: int = 10**6  # where the model would stop of its own accord
    tokens_a_piece: int = 1
    reasoning: bool = False
    echo: str = ""  # streamed first, though it is no token
    logprobs: bool = True
    prefill_s: float = 0
    token_s: float = 0
    context: int = 4096
    cached_tokens: int = 0
    slots: int = 1024
    # Chat requests by their number from 0, or "*", to an HTTP status or to one of: stall, cut,
    # unfinished, error, broken-error, dense, abort, no-usage, endless, pings, html.
    faults: dict = field(default_factory=dict)
    loading_replies: int = 0  # so many requests of any kind get a 503
    on_gpu: float = 1  # Ollama's size_vram / size
    loaded: bool = True
    # A simulated GPU's load file (tests/drivers/fake_nvml.c), and the watts of each stage.
    gpu: object = None  # {"file", "idle", "prefill", "decode"}
    pid_file: str = ""  # written by the program


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def send(self, status, body, **headers):
        data = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def error_body(self, status, message):
        return {
            "sglang": {"object": "error", "message": message, "code": status},
            "transformers": {"detail": message},
            "lmstudio": {"error": message},
        }.get(self.script.dialect, {"error": {"message": message, "code": status}})

    def refuse(self, status, message):
        self.send(status, self.error_body(status, message), Location="/elsewhere")

    def admit(self):
        self.script = script = self.server.script
        self.server.paths.append(self.path)
        given = self.headers.get("Authorization", "")
        self.server.keys.add(given)
        if script.key and given != f"Bearer {script.key}":
            return self.refuse(401, f"Invalid key {given.removeprefix('Bearer ')}")
        if script.loading_replies > 0:
            script.loading_replies -= 1
            return self.refuse(503, "Loading model")
        return True

    def pages(self):
        script = self.script
        owner = OWNERS.get(script.dialect, "someone")
        listed = [{"id": name, "owned_by": owner, "meta": {"size": 1000}} for name in script.models]
        running = {"name": script.models[0] if script.models else "", "size": 1000}
        running |= {"size_vram": int(1000 * script.on_gpu), "context_length": script.context}
        running |= {"details": {"quantization_level": "Q4_K_M"}}
        studio = {"compatibility_type": "gguf", "quantization": "Q8_0"}
        own = {
            "ollama": {
                "/api/version": {"version": "0.24.0"},
                "/api/ps": {"models": [running] if script.loaded else []},
            },
            "lmstudio": {"/api/v0/models": {"data": [entry | studio for entry in listed]}},
            "transformers": fastapi("/load_model", "/v1/responses", "/v1/audio/transcriptions"),
            "generic": fastapi("/load_model"),
        }
        return {"/v1/models": {"data": listed}, **own.get(script.dialect, {})}

    def do_GET(self):
        if self.admit():
            page = self.pages().get(self.path.partition("?")[0])
            self.send(*((200, page) if page else (404, "404 page not found")))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.admit():
            return
        if self.path == "/api/generate" and self.script.dialect == "ollama":
            self.script.loaded = body.get("keep_alive") != 0
            self.send(200, {"done": True})
        elif self.path.startswith("/v1/chat/completions"):
            self.chat(body)
        else:
            self.send(404, "404 page not found")

    def chat(self, body):
        script, server = self.script, self.server
        with server.lock:
            number = len(server.requests)
            server.requests.append(body)
        fault = script.faults.get(number, script.faults.get(str(number), script.faults.get("*")))
        words = TEMPLATE_TOKENS + sum(len(m["content"].split()) for m in body["messages"])
        if script.dialect in ("transformers", "generic") and set(body) - STANDARD_FIELDS:
            return self.refuse(422, f"Unexpected fields: {set(body) - STANDARD_FIELDS}")
        if words > script.context and script.dialect != "ollama":
            return self.refuse(400, "the request exceeds the available context size")
        if isinstance(fault, int):
            return self.refuse(fault, "scripted refusal")
        if fault == "html":
            return self.send(200, "<html>Sign in</html>")
        script.loaded = True
        with server.slots:
            server.work(+1)
            try:
                time.sleep(script.prefill_s)
                server.draw("decode")
                tokens = self.tokens(body)
                usage = {"prompt_tokens": min(words, script.context)}
                usage["completion_tokens"] = len(tokens)
                if script.dialect == "llama.cpp" or script.cached_tokens:
                    usage["prompt_tokens_details"] = {"cached_tokens": script.cached_tokens}
                answer = self.stream if body.get("stream") else self.whole
                answer(body, tokens, None if fault == "no-usage" else usage, fault)
            finally:
                server.work(-1)

    def tokens(self, body):
        script = self.script
        count = body["max_tokens"]
        if not body.get("ignore_eos"):
            count = min(count, script.natural_tokens)
        tokens = script.reply(body) if script.reply else [f" w{i}" for i in range(count)]
        return [{token: 0.0} if isinstance(token, str) else token for token in tokens][:count]

    def choice(self, body, tokens, key):
        script = self.script
        ranked = [sorted(token.items(), key=lambda item: -item[1]) for token in tokens]
        thought = "reasoning" if script.dialect in ("ollama", "vllm") else "reasoning_content"
        text = "".join(each[0][0] for each in ranked)
        choice = {key: {thought if script.reasoning else "content": text}, "finish_reason": None}
        if body.get("logprobs") and script.logprobs and script.dialect != "transformers":
            tops = [[{"token": t, "logprob": p} for t, p in each] for each in ranked]
            content = [top[0] | {"top_logprobs": top[: body["top_logprobs"]]} for top in tops]
            choice["logprobs"] = {"content": content}
        return choice

    @staticmethod
    def finish_reason(body, tokens, fault):
        if fault == "abort":
            return fault
        return "length" if len(tokens) == body["max_tokens"] else "stop"

    def whole(self, body, tokens, usage, fault):
        time.sleep(self.script.token_s * len(tokens))
        if fault == "stall":
            self.server.closing.wait()
        if fault in ("cut", "unfinished", "stall"):
            self.close_connection = True
        elif fault in ("error", "broken-error"):
            self.send(200, {"error": {"message": "out of memory"}})
        else:
            choice = self.choice(body, tokens, "message")
            choice["finish_reason"] = self.finish_reason(body, tokens, fault)
            self.send(200, {"choices": [choice], "usage": usage})

    def event(self, data):
        text = data if isinstance(data, str) else json.dumps(data)
        line = f"data: {text}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))

    def stream(self, body, tokens, usage, fault):
        script = self.script
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        if script.dialect != "ollama":
            self.event(
                {"choices": [{"delta": {"role": "assistant", "content": script.echo or None}}]}
            )
        breaks = fault in (
            "stall",
            "cut",
            "unfinished",
            "error",
            "broken-error",
            "dense",
            "endless",
            "pings",
        )
        start = time.monotonic()
        for i in range(0, len(tokens) // 2 if breaks else len(tokens), script.tokens_a_piece):
            time.sleep(max(0, start + i * script.token_s - time.monotonic()))
            self.event(
                {"choices": [self.choice(body, tokens[i:][: script.tokens_a_piece], "delta")]}
            )
        if breaks:
            self.break_off(fault)
        else:
            self.conclude(body, self.finish_reason(body, tokens, fault), usage)
        if fault not in ("cut", "stall"):
            self.wfile.write(b"0\r\n\r\n")

    def conclude(self, body, reason, usage):
        last = {"choices": [{"delta": {}, "finish_reason": reason}]}
        if self.script.dialect == "transformers":
            return self.event(last | {"usage": usage})
        self.event(last)
        if usage and body.get("stream_options", {}).get("include_usage"):
            self.event({"choices": [], "usage": usage})
        self.event("[DONE]")

    def break_off(self, fault):
        self.close_connection = True
        while fault == "pings" and not self.server.closing.wait(0.1):
            self.wfile.write(b"3\r\n:\n\n\r\n")
        if fault == "stall":
            self.server.closing.wait()
        elif fault == "error":
            self.event({"error": {"message": "out of memory"}})
            self.event("[DONE]")
        elif fault == "broken-error":
            self.event('{"error": "out of memory: "cuda:0""}')
        elif fault == "dense":
            self.event({"choices": [{}] * 1_000_000})
        while fault == "endless":
            self.event({"choices": [{"delta": {"content": "x" * 60000}}]})


class Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, **script):
        self.script = Script(**script)
        super().__init__(("127.0.0.1", self.script.port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.paths, self.keys = [], [], set()
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.gpu_lock = threading.Lock()
        self.slots = threading.Semaphore(self.script.slots)
        self.working = self.most_working = 0

    def work(self, change):
        with self.lock:
            self.working += change
            self.most_working = max(self.most_working, self.working)
            if change > 0 or self.working == 0:
                self.draw("prefill" if change > 0 else "idle")

    def draw(self, stage):
        if gpu := self.script.gpu:
            with self.gpu_lock, open(gpu["file"], "a") as load:
                print(time.clock_gettime(time.CLOCK_BOOTTIME), gpu[stage], file=load)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


if __name__ == "__main__":
    program = Server(**json.loads(sys.argv[1]))
    if program.script.pid_file:
        Path(program.script.pid_file).write_text(str(os.getpid()))
    program.draw("idle")
    program.serve_forever()
