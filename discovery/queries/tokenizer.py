"""Cuts a Boolean query into tokens. It reads databases' field codes, and refuses syntax that no source supports."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext as _

from shamra import text
from shamra.errors import BadInput

TITLE_AND_ABSTRACT = frozenset({"title", "abstract"})
TEXT = TITLE_AND_ABSTRACT | {"keywords"}
_OPERATORS = {"and": "AND", "or": "OR", "not": "NOT", "و": "AND", "او": "OR", "ليس": "NOT", "وليس": "NOT"}
# The codes of Scopus, Web of Science, Ovid, Embase, Cochrane, EBSCO, ProQuest and PubMed.
_CODES = {
    "title": "title ti intitle",
    "abstract": "abstract abs ab",
    "keywords": "key keyword keywords authkey kw kf ak kp ot id",
    "title abstract": "tiab",
    "title abstract keywords": "ts topic mp",
    "author": "author auth au",
    "venue": "srctitle so jn",
    "subject": "indexterms su de mh mm mj sh hw exp mesh mainsubject",
    "": "all af tx noft",
}
_FIELDS_OF = {code: frozenset(names.split()) for names, codes in _CODES.items() for code in codes.split()}
_OVID_FIELDS_OF = _FIELDS_OF | {"tw": TITLE_AND_ABSTRACT, "ot": frozenset({"title"})}
_PUBMED_FIELDS_OF = {code: _FIELDS_OF[code] for code in ("ti", "title", "ab", "ot", "au", "author")}
_PUBMED_FIELDS_OF |= dict.fromkeys(("tiab", "title/abstract"), TEXT)  # PubMed's tiab covers keywords too.

_LIST = r"[A-Za-z]{2,12}(?:[-,][A-Za-z]{2,12}){0,5}"
_ENDS = r"(?=[\s)]|$)"
_OVID = r"(?<=\S\S)\.(?i:[a-z]{2}(?:, ?[a-z]{2}){0,20}\.|(?:ti|ab|tw|mp|kf|kw)(?:,[a-z]{2}){0,20})"
_SUFFIX = rf"(?:{_OVID}|(?<=\S):(?i:(?:ti|ab|kw|de|au)(?:,[a-z]{{2}}){{0,20}})|(?<=\S)/(?:exp|de|mj|exp/mj)?){_ENDS}"
_QUOTED = r""""[^"]*"|\{[^{}]*\}|'[^'"()]+'(?!\w)"""
_TOKEN = re.compile(
    rf"""(?P<suffix>{_SUFFIX})|\[mp=[^\[\]]*\]|(?P<tag>\[[^\[\]]{{1,40}}\])|{_QUOTED}|[()]"""
    rf"""|[^\s()"\[{{]+?(?={_SUFFIX}|[\s()"\[{{]|$)|\S"""
)
_PREFIX = re.compile(rf"(?P<codes>{_LIST})(?:(?P<equals> ?=)|(?P<colon>:)(?=\S)|(?P<space> ?)(?=[(\"{{])| (?=\w))")
_PLAIN_TOKEN = re.compile(r'[()]|"[^"]*"|(?<=\S)\[[^\[\]]{1,40}\]|[^\s()"\[]+|\S')
_LIMIT = re.compile(r"(?:LIMIT-TO|EXCLUDE|LANGUAGE|DOCTYPE|SRCTYPE|SUBJAREA) ?(?=\()|PUBYEAR\b|(?:PY|DOP|LA|DT) ?=")
_OTHER_FIELD = re.compile(r"(?:DOI|ISSN|AFFIL\w*|AU-ID|AUTHOR-NAME|FIRSTAUTH|REF\w*|CONF\w*|PMID|FUND-\w+) ?(?=\()")
_PROXIMITY = re.compile(r"O?NEAR(?:/?\d+)?|(?i:(?:o?near|next|pre|[wnp])/\d+|near\d+|adj\d*|w/[sp]|~\d+)")
_MAYBE_PROXIMITY = re.compile(r"[NW]\d|[NW][1-5][05]|NEXT|SAME|AROUND")
_LINE_NUMBER = re.compile(r"#\d*|(?i:and|or)/\d[\d,-]*")
_OTHER_SYNTAX = re.compile(r"^[-#]|\w[?#]\w|\w\$")  # A minus for NOT, and other wildcards.


@dataclass(frozen=True)
class Field:
    """Says where to look for the term or bracket next to it. No names means anywhere."""

    names: frozenset[str]
    comes_first: bool = False
    tag: str = ""  # The PubMed tag, as it was typed.


Token = str | Field
OPERATORS = ("AND", "OR", "NOT")


def bad(message: str) -> BadInput:
    return BadInput("invalid_query", message, _('Write it as: (shade OR shelter*) AND "school yard" NOT review'))


def _refusal(message: str, token: str) -> BadInput:
    return BadInput("invalid_query", message % {"term": text.shorten(token.strip(), 40)})


def _tidy(query: str) -> str:
    return re.sub("[“”„«»]", '"', text.one_line(query))


def _tag(written: str) -> Field:
    return Field(_PUBMED_FIELDS_OF.get(written[1:-1].strip().lower(), frozenset()), tag=written[1:-1])


def plain_tokens(query: str) -> list[Token]:
    """Tokenizes as earlier releases did, with no field codes or refusals, for the protocols that they froze."""
    operators = {"and": "AND", "or": "OR", "not": "NOT", "و": "AND", "أو": "OR", "ليس": "NOT"}
    found = _PLAIN_TOKEN.findall(_tidy(query))
    return [_tag(token) if token[0] == "[" and token[1:] else operators.get(token.lower(), token) for token in found]


def tokens(query: str) -> list[Token]:
    query = re.sub("[‘’]", "'", _tidy(query))
    found: list[Token] = []
    at, is_ovid = 0, False
    while match := _TOKEN.search(query, at):
        at, written = match.end(), match[0]
        if prefix := _prefix(query, match.start()):
            field, at = prefix
            found.append(field)
        elif match["suffix"]:
            if written[0] == "." or written == "/":
                is_ovid = True
                _join_ovid_phrases(found, is_heading=written == "/")
            found.append(Field(_field_names(re.findall("[a-z]+", written.lower()) or ["sh"], _OVID_FIELDS_OF, written)))
        elif match["tag"]:
            found.append(_tag(written))
        elif re.fullmatch(_QUOTED, written):
            found.append(f'"{written[1:-1]}"')
        elif not written.startswith("[mp="):  # Ovid's note on what .mp. covers.
            found.append(_OPERATORS.get(text.fold(written), written))
    _refuse_unsupported_syntax(found, is_ovid)
    return found


def _field_names(codes: list[str], known: dict[str, frozenset[str]], written: str) -> frozenset[str]:
    if not set(codes) <= known.keys():
        raise _unknown_field(written)
    names = [known[code] for code in codes]
    return frozenset().union(*names) if all(names) else frozenset()


def _unknown_field(written: str) -> BadInput:
    message = _("The field “%(term)s” is not supported. Search titles, abstracts, keywords, authors or journals.")
    return _refusal(message, written)


def _prefix(query: str, at: int) -> tuple[Field, int] | None:
    """The field code that starts here, and where it ends."""
    if limit := _LIMIT.match(query, at):
        message = _("“%(term)s” is another database's limit. Take it out, and use the years or your criteria instead.")
        raise _refusal(message, limit[0])
    if other := _OTHER_FIELD.match(query, at):
        raise _unknown_field(other[0])
    if not (match := _PREFIX.match(query, at)):
        return None
    written = match["codes"]
    codes = re.split("[-,]", written.lower())
    known = set(codes) <= _FIELDS_OF.keys()
    if match["equals"]:
        is_field = known or (written.isupper() and len(written) <= 4)
    elif match["colon"] or match["space"] == "":
        is_field = known or written.upper().startswith("TITLE-")
    elif match["space"]:  # Before a bracket or a quotation mark. In small letters it may be a word: key (a OR b).
        is_field = (known and (written.isupper() or len(codes) > 1)) or written.startswith("TITLE-")
    else:  # EBSCO's TI shade OR AB shade, but not AB testing.
        is_field = written in ("TI", "AB", "KW", "SU") and bool(re.search(r"\bTI (?!(?i:and|or|not) )", query))
        is_field &= text.fold(query[match.end() :].split()[0]) not in _OPERATORS
    return (Field(_field_names(codes, _FIELDS_OF, written), comes_first=True), match.end()) if is_field else None


def is_word(token: Token) -> bool:
    return isinstance(token, str) and token not in OPERATORS and token[0] not in '()"'


def _join_ovid_phrases(found: list[Token], is_heading: bool) -> None:
    """In the term or bracket that has just ended, words side by side are a phrase, and a final $ is a *."""
    start, depth = len(found), 0
    while start and (depth or is_word(found[start - 1]) or (start == len(found) and found[-1] == ")")):
        start -= 1
        depth += (found[start] == ")") - (found[start] == "(")
        if found[start] == "(" and not depth:
            break
    if found and str(found[-1]).startswith('"'):
        start = len(found) - (2 if found[-2:-1] == ["exp"] else 1)
    joined: list[Token] = []
    words: list[str] = []
    for token in (*found[start:], ")"):
        if isinstance(token, str) and is_word(token) and not _is_proximity(token, has_fields=False):
            word = re.sub(r"\$$", "*", token).lstrip("*" * is_heading)
            words += [word] if word and not (is_heading and word == "exp") else []
        else:
            joined += [f'"{" ".join(words)}"'] if words[1:] else words
            joined.append(token)
            words = []
    found[start:] = joined[:-1]


def _is_proximity(token: str, has_fields: bool) -> bool:
    return bool(_PROXIMITY.fullmatch(token)) or (has_fields and token.lower() in ("near", "next"))


def _refuse_unsupported_syntax(found: list[Token], is_ovid: bool) -> None:
    has_fields = any(isinstance(token, Field) and not token.tag for token in found)
    terms = [token for token in found if isinstance(token, str) and token not in (*OPERATORS, "(", ")")]
    only_numbers = len(terms) > 1 and all(re.fullmatch(r"[Ss]?\d{1,3}", term) for term in terms)
    depth = 0
    for before, token, after in zip(["(", *found], found, [*found[1:], ")"], strict=False):
        depth += (token == "(") - (token == ")")
        if isinstance(token, Field):
            continue
        joins_two = before not in (*OPERATORS, "(") and after not in (*OPERATORS, ")")
        joins_two &= not (isinstance(before, Field) and before.comes_first)
        if is_word(token) and (
            _is_proximity(token, has_fields and joins_two) or (joins_two and _MAYBE_PROXIMITY.fullmatch(token))
        ):
            message = _("“%(term)s” is proximity syntax, which the sources lack. Use AND, or a phrase in quotes.")
            raise _refusal(message, token)
        is_ovid_line = is_ovid and not depth and re.fullmatch(r"\d{1,3}\.?", token) and not isinstance(after, Field)
        if _LINE_NUMBER.fullmatch(token) or is_ovid_line or (only_numbers and token in terms):
            message = _("“%(term)s” is a line number. Put that line's own terms in its place, in brackets.")
            raise _refusal(message, token)
        if _OTHER_SYNTAX.search(token):
            raise _refusal(_("“%(term)s” is another database's syntax. Use AND, OR, NOT, quotes and a final *."), token)
