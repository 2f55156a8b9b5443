"""Loopback stand-ins for model servers and scholarly APIs. Replies made here are synthetic, not recordings."""

import itertools
import json
import random
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

WORDS = {
    "English": "this study will examine how students reason about evidence in class".split(),
    "Arabic": "سوف يتناول البحث كيف يفكر الطلاب في الأدلة داخل قاعة الدرس".split(),
}


@dataclass
class Raw:
    """A reply exactly as it goes on the wire."""

    body: object
    status: int = 200
    content_type: str = "application/json"
    headers: dict = field(default_factory=dict)


def error(status, message="", headers=None, **details):
    return Raw({"error": {"message": message, **details}}, status, headers=headers or {})


def events(*chunks, done=True):
    lines = [f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n" for chunk in chunks]
    return Raw("".join(lines) + ("data: [DONE]\n\n" if done else ""), content_type="text/event-stream")


def delta(content=None, finish=None):
    return {"choices": [{"index": 0, "delta": {"content": content}, "finish_reason": finish}]}


def completion(content, finish="stop", **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return Raw({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}})


@dataclass
class Request:
    path: str
    headers: object
    body: dict

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.path).query))

    @property
    def message(self):
        return self.body["messages"][-1]["content"]

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def task(self):
        """The heading of the section asked for, or else the name of the schema."""
        section = re.search(r"^Your section: (.+)", self.message, re.MULTILINE)
        return section[1] if section else self.body["response_format"]["json_schema"]["name"]

    @property
    def keys(self):
        return re.findall(r"^\[@(\w+)\]", self.message, re.MULTILINE)

    @property
    def papers(self):
        return dict(re.findall(r"<paper>\n\[@(\w+)\].*\n(.*)", self.message))

    @property
    def language(self):
        return "Arabic" if re.search(r"Write [^.]*in Arabic", self.message) else "English"


class Server(ThreadingHTTPServer):
    """`script` is used up first. Then `rule` may answer, and if it returns None the default does."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.script, self.rule = [], [], lambda request: None
        self.released = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.released.set()
        self.shutdown()
        self.server_close()

    def hold(self):
        """For a rule: stay silent until `released` is set."""
        self.released.wait(120)

    def handle_error(self, request, client_address):
        pass  # A caller that hangs up is part of many tests.

    def answer(self, request):
        self.requests.append(request)
        reply = self.script.pop(0) if self.script else self.rule(request)
        return self.default(request) if reply is None else reply


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(self.path, self.headers, json.loads(sent or "{}"))
        reply = self.server.answer(request)
        if not isinstance(reply, Raw):
            reply = as_model_reply(request, reply)
        self.send_response(reply.status)
        for name, value in {"content-type": reply.content_type, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        body = json.dumps(reply.body) if isinstance(reply.body, dict | tuple) else reply.body
        for piece in [body] if isinstance(body, str | bytes) else body:
            self.wfile.write(piece if isinstance(piece, bytes) else piece.encode())

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


def as_model_reply(request, answer):
    content = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
    if not request.body.get("stream"):
        return completion(content)
    pieces = [delta(content[at : at + 200]) for at in range(0, len(content), 200)]
    return events(
        *pieces, delta(finish="stop"), {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}
    )


def prose(words, language="English", papers=None, seed=""):
    """Sentences that never repeat. Every third cites one of `papers`, in words from its abstract where the script allows."""
    draw, cited, sentences = random.Random(seed), itertools.cycle((papers or {}).items()), []
    for number in range(max(1, round(words / len(WORDS[language])))):
        *chosen, last = WORDS[language]
        citation = ""
        if papers and number % 3 == 0:
            key, abstract = next(cited)
            chosen = (
                re.findall("[a-z]{4,}" if language == "English" else "[ء-ي]{4,}", abstract)[: len(chosen)] or chosen
            )
            citation = f" [@{key}]"
        sentence = " ".join(draw.sample(chosen, len(chosen)))
        sentences.append(f"{sentence.capitalize()} {last}{citation}.")
    return " ".join(sentences)


class Model(Server):
    """By default, a model that does as it is told."""

    def default(self, request):
        if request.schema:
            return self.fill(request.schema, request)
        return prose(
            int(re.findall(r"about (\d+) words", request.message)[-1]),
            request.language,
            request.papers,
            request.message[-900:],
        )

    def fill(self, schema, request, name="", position=0):
        if "enum" in schema:
            return schema["enum"][position % len(schema["enum"])]
        if schema["type"] == "object":
            return {key: self.fill(value, request, key, position) for key, value in schema["properties"].items()}
        if name == "faults":
            return []
        if schema["type"] == "array":
            count = min(max(schema.get("minItems", 0), 3), schema.get("maxItems", 3))
            return [self.fill(schema["items"], request, name, at) for at in range(count)]
        if schema["type"] == "integer":
            return schema.get("minimum", 1) + position
        if name.endswith("keys"):
            return request.keys[position % len(request.keys)] if request.keys else ""
        if "keywords" in name:
            return f"{WORDS[name.partition('_')[0].title()][3]} {position}"
        return f"{' '.join(WORDS[request.language])} {position}"

    def asked_for(self, task):
        return [request for request in self.requests if request.task == task]


def gemini_error(status, name, message, *details):
    return Raw(({"error": {"code": status, "message": message, "status": name, "details": details}},), status)


def gemini_quota(quota="GenerateRequestsPerMinutePerProjectPerModel-FreeTier", limit=15, delay=None):
    details = [{"violations": [{"quotaId": quota, "quotaValue": str(limit)}]}]
    details += [{"retryDelay": f"{delay}s"}] if delay is not None else []
    return gemini_error(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", *details)


class Gemini(Model):
    """Thinks its whole cap away unless told not to, and words its errors as Gemini does.

    With `quota`, it takes so many requests in `minute` seconds. Those that it refuses count too, and it names no delay.
    """

    KEY, MODELS = "AIza-example-key-0123456789", ("gemini-flash-latest", "gemini-pro-latest", "gemini-embedding-001")
    quota, minute = None, 60

    def __init__(self):
        super().__init__()
        self.arrivals, self.counting = [], threading.Lock()

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {self.KEY}":
            return gemini_error(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.")
        if request.path.endswith("/models"):
            return Raw({"data": [{"id": f"models/{name}"} for name in self.MODELS]})
        if (name := request.body.get("model")) not in self.MODELS:
            return gemini_error(404, "NOT_FOUND", f"models/{name} is not found for API version v1main.")
        with self.counting:
            self.arrivals.append(now := time.monotonic())
            if self.quota and sum(now - then < self.minute for then in self.arrivals) > self.quota:
                return gemini_quota(limit=self.quota)
        if request.body.get("reasoning_effort") != "none":
            return completion("", "length")
        return super().answer(request)


class Embeddings(Server):
    """Knows a few concepts in both languages, and gives each an axis."""

    CONCEPTS = ("whale|حيتان|cetacean", "fire|حرائق", "school|مدارس")

    def default(self, request):
        rows = [[len(re.findall(words, item.lower())) for words in self.CONCEPTS] for item in request.body["input"]]
        data = [{"index": at, "embedding": [*row, 0] if any(row) else [0, 0, 0, 1]} for at, row in enumerate(rows)]
        return Raw({"data": data[::-1], "usage": {"prompt_tokens": 5 * len(rows)}})

    @property
    def texts(self):
        return [item for request in self.requests for item in request.body["input"]]


class Registry(Server):
    """Answers a lookup by DOI with what `known` holds for the end of its address."""

    known = {}

    def default(self, request):
        reply = self.known.get(unquote(urlsplit(request.path).path).removeprefix("/works/"))
        return Raw(reply) if reply else Raw("Resource not found.", 404, "text/plain")


class OpenAlex(Server):
    works = ()

    def default(self, request):
        return Raw({"meta": {"count": len(self.works)}, "results": list(self.works)})


def work(number, title, abstract="", **fields):
    positions = {}
    for at, word in enumerate(abstract.split()):
        positions.setdefault(word, []).append(at)
    return {
        "id": f"https://openalex.org/W{number}",
        "display_name": title,
        "publication_year": 2021,
        "type": "article",
        "authorships": [{"author": {"display_name": f"A. Sample{number}"}}],
        "abstract_inverted_index": positions or None,
        **fields,
    }


class Catalogue(Server):
    """Any scholarly API with nothing to offer. A test sets `script` or `rule`."""

    def default(self, request):
        return Raw("Unavailable", 503)


def s2_paper(number, title, **fields):
    return {
        "paperId": f"s{number}",
        "title": title,
        "year": 2021,
        "authors": [{"name": f"A. Sample{number}"}],
        **fields,
    }


def s2_page(*papers, **fields):
    return Raw({"total": len(papers), "offset": 0, "data": list(papers), **fields})


def atom(*titles, total=None):
    entries = "".join(
        f"<entry><id>http://arxiv.org/abs/{title}v2</id><title>{title}</title></entry>" for title in titles
    )
    count = f'<totalResults xmlns="http://a9.com/-/spec/opensearch/1.1/">{total or len(titles)}</totalResults>'
    return Raw(f'<feed xmlns="http://www.w3.org/2005/Atom">{count}{entries}</feed>')
