"""A stand-in chat server that answers after 0.5 s, at 60 tokens a second: python -m benchmarks.paced_model PORT

Its text is shuffled words, so it measures time and tokens, never quality. It does as it is told: lists get three items,
strings ten words, and every other sentence cites a paper. The model named `spoiler` makes one claim in five false.
"""

import itertools
import json
import random
import re
import sys
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

FIRST_TOKEN, RATE = 0.5, 60
SENTENCE = 20
# About as OpenAI's tokenizer counts: an English word, four Arabic letters, three digits or three signs.
TOKEN = re.compile(r"\s*(?:[A-Za-z]{1,11}|[\u0600-\u06ff]{1,4}|\d{1,3}|[^\w\s]{1,3}|\S)")
FALSEHOOD = {"en": "cheddar cheese cures insomnia among astronauts", "ar": "يشفي الجبن الأصفر أرق رواد الفضاء"}
claims_made = itertools.count(1)


class Reply:
    def __init__(self, request: dict[str, Any]) -> None:
        self.message, self.spoils = request["messages"][-1]["content"], request["model"] == "spoiler"
        self.draw = random.Random(self.message)
        topic = re.search(r"<(?:topic|design)>\n(?:title: )?(.*)", self.message)
        self.language = "ar" if re.search("[ء-ي]", topic[1] if topic else self.message) else "en"
        self.word = re.compile("[ء-ي]{3,}" if self.language == "ar" else r"\b[a-z]{2,}\b")
        self.topic = topic[1].split() if topic else []
        self.papers = dict(re.findall(r"^\[@(\w+)\].*\n(?=(.*))", self.message, re.MULTILINE))
        self.vocabulary = self.word.findall(self.message) or ["word"]

    def words(self, count: int, among: list[str] | None = None) -> str:
        return " ".join(self.draw.choices(among or self.vocabulary, k=count))

    def claim(self, may_spoil: bool) -> str:
        key = self.draw.choice(list(self.papers))
        if may_spoil and next(claims_made) % 5 == 0:
            return f"{self.words(SENTENCE, FALSEHOOD[self.language].split())} [@{key}]"
        passage = max(re.split(r"(?<=[.؟]) ", self.papers[key]), key=len)
        return f"{self.words(SENTENCE, self.word.findall(passage))} [@{key}]"

    def prose(self) -> str:
        asked = int(re.findall(r"about (\d+) words", self.message)[-1])
        sentences = [
            self.claim(self.spoils) if self.papers and number % 2 == 0 else self.words(min(SENTENCE, asked - done))
            for number, done in enumerate(range(0, asked, SENTENCE))
        ]
        ends = itertools.cycle([". ", ". ", ". ", ".\n\n"])
        return "".join(one[0].upper() + one[1:] + next(ends) for one in sentences).strip()

    def claim_named(self, name: str) -> str:
        return str(re.findall(rf"^{name}, on paper (.*)", self.message, re.MULTILINE)[0])

    def nearest(self, name: str) -> list[int]:
        key, _, claim = self.claim_named(name).partition(":")
        paper = self.message.partition(f"[@{key}]\n")[2].partition("</paper>")[0]
        shared = [len(set(self.word.findall(claim)) & set(self.word.findall(line))) for line in paper.splitlines()]
        return sorted(range(1, len(shared) + 1), key=lambda number: -shared[number - 1])[:3]

    def value(self, schema: dict[str, Any], name: str = "", position: int = 0, parent: str = "") -> Any:
        if name == "faults":
            return []
        if parent.startswith("pair_"):  # A second reading.
            return "paraphrase" if name == "verdict" else ""
        if name == "verdict":
            claim = self.claim_named(parent)
            is_false = any(sum(word in claim for word in lie.split()) > 3 for lie in FALSEHOOD.values())
            return "unsupported" if is_false else "supported"
        if name == "passages":
            return self.nearest(parent)
        if "enum" in schema:
            return schema["enum"][position % len(schema["enum"])]
        if schema["type"] == "object":
            return {key: self.value(field, key, position, name) for key, field in schema["properties"].items()}
        if schema["type"] == "array":
            count = max(schema["minItems"], min(6 if re.search("keyw|quer", name) else 3, schema["maxItems"]))
            return [self.value(schema["items"], name, at) for at in range(count)]
        if schema["type"] == "integer":
            return min(max(schema["minimum"], 1) + position, schema["maximum"])
        if re.search("keyw|quer", name):
            return " ".join(self.draw.sample(self.topic, 2))
        if self.papers and name == "evidence_keys":
            return self.draw.choice(list(self.papers))
        return f"{self.claim(False)}." if self.papers and parent.startswith("sentence_") else self.words(10)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.began = time.monotonic()
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply, schema = Reply(request), request.get("response_format", {}).get("json_schema", {}).get("schema")
        tokens = TOKEN.findall(json.dumps(reply.value(schema), ensure_ascii=False) if schema else reply.prose())
        read = sum(len(TOKEN.findall(message["content"])) for message in request["messages"])
        usage = {"prompt_tokens": read, "completion_tokens": len(tokens)}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
        self.end_headers()
        with suppress(ConnectionError):
            if not request.get("stream"):
                choice = {"message": {"content": "".join(tokens)}, "finish_reason": "stop"}
                return self.send_after(len(tokens), "{}", {"choices": [choice], "usage": usage})
            for at in range(0, len(tokens), 6):
                self.send_after(at, "data: {}\n\n", {"choices": [{"delta": {"content": "".join(tokens[at : at + 6])}}]})
            ending = {"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": usage}
            self.send_after(len(tokens), "data: {}\n\ndata: [DONE]\n\n", ending)

    def send_after(self, tokens: int, frame: str, body: dict[str, Any]) -> None:
        time.sleep(max(0, self.began + FIRST_TOKEN + tokens / RATE - time.monotonic()))
        self.wfile.write(frame.format(json.dumps(body)).encode())

    def log_message(self, *arguments: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 512


if __name__ == "__main__":
    server = Server(("127.0.0.1", int(sys.argv[1])), Handler)
    print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
    server.serve_forever()
