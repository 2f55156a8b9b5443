"""Boolean queries: AND, OR, NOT, brackets, "phrases", a final * and PubMed's [tags]."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from discovery.records import Record
from shamra import text
from shamra.errors import BadInput

DEEPEST = 20
_TOKEN = re.compile(r'[()]|"[^"]*"(?:\[[^\[\]]{1,40}\])?|[^\s()"\[]+(?:\[[^\[\]]{1,40}\])?|\S')
# A minus for NOT, other wildcards, line numbers and proximity.
_FOREIGN = re.compile(r"^[-#]|\w\?\w|\w\$|^(?:NEAR(?:/?\d+)?|(?i:(?:near|w|pre)/\d+|adj\d*))$")
_OPERATORS = {"AND": "AND", "OR": "OR", "NOT": "NOT", "و": "AND", "أو": "OR", "ليس": "NOT"}


@dataclass(frozen=True)
class Term:
    words: str
    truncated: bool = False
    tag: str = ""
    typed: str = ""  # With its signs, which matter inside a PubMed field.

    @property
    def lost_signs(self) -> bool:
        return bool(re.search(r"[^\w\s,.'’*\u064b-\u065f-]", self.typed))


@dataclass(frozen=True)
class Group:
    operator: str  # `AND`, `OR`, or `NOT`, which is its first part without the others.
    parts: tuple["Term | Group", ...]


Expression = Term | Group


def parse(query: str) -> Expression:
    """Sources disagree on which operator binds first, so mixing OR with another needs brackets."""
    tokens = _TOKEN.findall(re.sub("[“”„«»]", '"', text.one_line(query)))[::-1]
    tokens = [token.upper() if token.upper() in _OPERATORS else token for token in tokens]
    expression = _sequence(tokens, 0)
    if tokens:
        raise _bad(_("A closing bracket has no opening one."))
    return expression


def _bad(message: str) -> BadInput:
    return BadInput("invalid_query", message, _('Write it as: (shade OR shelter*) AND "school yard" NOT review'))


def _sequence(tokens: list[str], depth: int) -> Expression:
    parts: dict[str, list[Expression]] = {"AND": [], "OR": [], "NOT": []}
    first = _operand(tokens, depth)
    while tokens and tokens[-1] != ")":
        if tokens[-1].endswith("]") and not tokens[-1].startswith('"'):  # Is `heart attack[tiab]` one term or two?
            raise _bad(_("Put an operator before a tagged word, or put the whole phrase in quotes."))
        operator = _OPERATORS[tokens.pop()] if tokens[-1] in _OPERATORS else "AND"
        if operator == "AND" and tokens and _OPERATORS.get(tokens[-1]) == "NOT":
            operator = _OPERATORS[tokens.pop()]
        parts[operator].append(_operand(tokens, depth))
    if parts["OR"] and (parts["AND"] or parts["NOT"]):
        raise _bad(_("OR is mixed with AND or NOT. Add brackets, and put each phrase in quotes."))
    for operator in ("OR", "AND", "NOT"):
        first = Group(operator, (first, *parts[operator])) if parts[operator] else first
    return first


def _operand(tokens: list[str], depth: int) -> Expression:
    if not tokens or tokens[-1] == ")" or tokens[-1] in _OPERATORS:
        raise _bad(_("An operator or a bracket lacks its search term."))
    if (token := tokens.pop()) == "(":
        if depth == DEEPEST:
            raise _bad(_("The brackets are nested too deeply."))
        inner = _sequence(tokens, depth + 1)
        if not tokens:
            raise _bad(_("A bracket is never closed."))
        tokens.pop()
        return inner
    if token == '"':
        raise _bad(_("A quotation mark is never closed."))
    if _FOREIGN.search(token):
        message = _("“%(term)s” is another database's syntax. Use AND, OR, NOT, quotes and a final *.")
        raise _bad(message % {"term": text.shorten(token, 40)})
    written, _bracket, tag = token.rpartition("[") if token.endswith("]") and "[" in token else (token, "", "")
    written = written.strip('" ')
    if not (words := " ".join(text.WORD.findall(written))) or "*" in written.rstrip("*"):
        raise _bad(_("“%(term)s” cannot be searched for. A * can only end a term.") % {"term": text.shorten(token, 40)})
    return Term(words, written.endswith("*"), tag.removesuffix("]"), written)


def terms_of(expression: Expression, *, wanted_only: bool = False) -> Iterator[Term]:
    if isinstance(expression, Term):
        yield expression
    else:
        for part in expression.parts[: 1 if wanted_only and expression.operator == "NOT" else None]:
            yield from terms_of(part, wanted_only=wanted_only)


def written(expression: Expression, term: Callable[[Term], str], joints: dict[str, str], inner: bool = False) -> str:
    """In a source's own syntax, with every group in brackets."""
    if isinstance(expression, Term):
        return term(expression)
    joined = joints[expression.operator].join(written(part, term, joints, True) for part in expression.parts)
    return f"({joined})" if inner else joined


def quoted(term: Term) -> str:
    """In lower case, so that no word is an operator."""
    return f'"{term.words.lower()}"' if " " in term.words else term.words.lower()


def matcher(expression: Expression) -> Callable[[Record], bool]:
    """Tests a title, abstract and keywords as the library's search would: in any form of each word."""
    wanted = {term: _pattern(term) for term in terms_of(expression)}

    def holds(part: Expression, stems: str, words: str) -> bool:
        if isinstance(part, Term):
            return bool(wanted[part].search(words if part.truncated else stems))
        results = (holds(inner, stems, words) for inner in part.parts)
        if part.operator == "NOT":
            return next(results) and not any(results)
        return all(results) if part.operator == "AND" else any(results)

    def matches(record: Record) -> bool:
        parts = (record.title, record.abstract, *record.keywords)
        words = [word for part in parts for word in (*text.words(part), "|")]  # No phrase runs from one into the next.
        return holds(expression, " ".join(map(text.stem, words)), " ".join(words))

    return matches


def _pattern(term: Term) -> re.Pattern[str]:
    words = text.words(term.words)
    if term.truncated:
        return re.compile(
            r"(?<!\S)" + " ".join(f"(?:[وفبكل]?ال|لل)?{re.escape(word.removeprefix('ال'))}" for word in words)
        )
    return re.compile(rf"(?<!\S){re.escape(' '.join(map(text.stem, words)))}(?!\S)")
