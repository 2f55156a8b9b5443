"""A stand-in OAI-PMH repository. Its replies are synthetic, and its people and journals are examples."""

from xml.sax.saxutils import escape

from tests.fakes import Raw, Server

ARABIC, ENGLISH = (
    "أثر التظليل في ساحات المدارس على لعب الأطفال",
    "The effect of shade in school yards on children's play",
)
ARABIC_ABSTRACT = (
    "هدفت الدراسة إلى قياس أثر المظلات في مدة اللعب، وأظهرت النتائج أن الأطفال يلعبون مدة أطول في الساحات المظللة."
)
ENGLISH_ABSTRACT = "This study measured how awnings change the length of play, and found that children play for longer in shaded yards."
BILINGUAL = {
    "title": [("en-US", ENGLISH), ("ar-IQ", ARABIC)],
    "creator": [("en-US", "Al-Falani, Salim"), ("ar-IQ", "الفلاني، سالم"), ("en-US", "Namudhaji, Huda"), ("ar-IQ", "النموذجي، هدى")],
    "subject": [("ar-IQ", "الظل، اللعب"), ("en-US", "shade")],
    "description": [("en-US", f"<p>{ENGLISH_ABSTRACT}</p>"), ("ar-IQ", ARABIC_ABSTRACT)],
    "publisher": [("en-US", "Example University"), ("ar-IQ", "جامعة المثال")],
    "date": "2023-05-01",
    "type": ["info:eu-repo/semantics/article", "info:eu-repo/semantics/publishedVersion"],
    "identifier": ["https://example.org/index.php/j/article/view/1", "10.5555/shade"],
    "source": [
        ("en-US", "Example Journal; Vol. 12 No. 3 (2021): Issue 40; 45-67"),
        ("ar-IQ", "مجلة المثال؛ مجلد ١٢ عدد ٣ (2021); 45-67"),
        "1234-567X",
        "10.5555/issue",
    ],
    "language": "ara",
    "relation": ["https://example.org/index.php/j/article/view/1/2", "10.5555/shade.g2"],
}  # fmt: skip


def dc(**fields):
    elements = ""
    for name, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            tag, content = value if isinstance(value, tuple) else ("", value)
            language = f' xml:lang="{tag}"' if tag else ""
            elements += f"<dc:{name}{language}>{escape(content)}</dc:{name}>"
    spaces = 'xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/" xmlns:dc="http://purl.org/dc/elements/1.1/"'
    return f"<oai_dc:dc {spaces}>{elements}</oai_dc:dc>"


def record(identifier, metadata, stamp="2020-01-01T00:00:00Z"):
    status, content = ("", f"<metadata>{metadata}</metadata>") if metadata else (' status="deleted"', "")
    return f"<record><header{status}><identifier>{identifier}</identifier><datestamp>{stamp}</datestamp></header>{content}</record>"


def envelope(content, now="2024-03-10T12:00:00Z"):
    return f'<?xml version="1.0" encoding="UTF-8"?><OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><responseDate>{now}</responseDate><request/>{content}</OAI-PMH>'


def listing(*records, token="", total=""):
    size = f' completeListSize="{total}"' if total else ""
    return envelope(
        f"<ListRecords>{''.join(records)}<resumptionToken{size}>{escape(token)}</resumptionToken></ListRecords>"
    )


def xml(body, status=200, **headers):
    return Raw(body, status, "text/xml", headers)


def refusal(code):
    return xml(envelope(f'<error code="{code}">No.</error>'))


class Repository(Server):
    """Its clock is its own, and stands still until a test moves it."""

    def __init__(self):
        super().__init__()
        self.address, self.records, self.tokens = f"{self.url}/oai", {}, {}
        self.now, self.page_size = "2024-03-10T12:00:00Z", 2
        self.granularity, self.deletions = "YYYY-MM-DDThh:mm:ssZ", "persistent"

    def put(self, number, stamp=None, sets=(), **fields):
        """Without fields, it deletes the record."""
        self.records[f"oai:ojs.pkp.sfu.ca:article/{number}"] = (fields and dc(**fields), stamp or self.now, sets)

    def fill(self, count):
        for number in range(1, count + 1):
            self.put(number, "2020-01-01T00:00:00Z", title=f"Study number {number}", creator="Sample, Sara")

    @property
    def asked(self):
        return [request.query for request in self.requests if request.query.get("verb") == "ListRecords"]

    def default(self, request):
        query = request.query
        if query["verb"] == "Identify":
            facts = f"<repositoryName>Example Journals</repositoryName><granularity>{self.granularity}</granularity>"
            return xml(
                envelope(f"<Identify>{facts}<deletedRecord>{self.deletions}</deletedRecord></Identify>", self.now)
            )
        start = 0
        if "resumptionToken" in query:
            if len(query) > 2 or query["resumptionToken"] not in self.tokens:
                return refusal("badArgument" if len(query) > 2 else "badResumptionToken")
            query, start = self.tokens[query["resumptionToken"]]
        if len(query.get("from", "")) not in (0, 10, len(self.granularity)):
            return refusal("badArgument")
        found = [
            record(identifier, metadata, stamp)
            for identifier, (metadata, stamp, sets) in self.records.items()
            if stamp >= query.get("from", "") and query.get("set") in (None, *sets)
        ]
        if not found:
            return xml(envelope('<error code="noRecordsMatch"/>', self.now))
        end = start + self.page_size
        token = f"a+b/c&d {len(self.requests)}" if end < len(found) else ""
        self.tokens[token] = query, end
        return xml(
            listing(*found[start:end], token=token, total=len(found)).replace("2024-03-10T12:00:00Z", self.now, 1)
        )
