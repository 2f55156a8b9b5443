"""Parses, rewrites and evaluates Boolean queries: AND, OR, NOT, brackets, "phrases", a final * and fields."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from django.utils.translation import gettext as _

from discovery.queries import tokenizer
from discovery.queries.tokenizer import OPERATORS, TEXT, Field, Token, bad
from discovery.records.record import Record
from shamra import text
from shamra.errors import BadInput

DEEPEST = 20  # Levels of brackets. The parser is recursive, so the depth needs a limit.
JOINTS = {operator: f" {operator} " for operator in OPERATORS}  # For a source that spells them as we do.
MATCHED = TEXT | {"author", "venue"}  # The fields that `matcher` can test.


@dataclass(frozen=True)
class Term:
    words: str
    truncated: bool = False
    tag: str = ""
    typed: str = ""  # As typed, with the punctuation that matters inside a PubMed field.
    fields: frozenset[str] = frozenset()  # The term must be in one of these. Empty means any field.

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
    return _expression(tokenizer.tokens(query))


def parse_frozen(query: str) -> Expression:
    """Parses a frozen protocol's query. If today's rules refuse it, it keeps the meaning that it had when frozen."""
    try:
        return parse(query)
    except BadInput:
        return _expression(tokenizer.plain_tokens(query))


def _expression(tokens: list[Token]) -> Expression:
    expression = _sequence(tokens := tokens[::-1], 0)
    if tokens:
        raise bad(_("A closing bracket has no opening one."))
    return expression


def _sequence(tokens: list[Token], depth: int) -> Expression:
    parts: dict[Token, list[Expression]] = {"AND": [], "OR": [], "NOT": []}
    first = _operand(tokens, depth)
    while tokens and tokens[-1] != ")":
        if _is_tagged_word(tokens):  # Is `heart attack[tiab]` one term or two?
            raise bad(_("Put an operator before a tagged word, or put the whole phrase in quotes."))
        operator = tokens.pop() if tokens[-1] in OPERATORS else "AND"
        if operator == "AND" and tokens[-1:] == ["NOT"]:
            operator = tokens.pop()
        parts[operator].append(_operand(tokens, depth))
    if parts["OR"] and (parts["AND"] or parts["NOT"]):
        raise bad(_("OR is mixed with AND or NOT. Add brackets, and put each phrase in quotes."))
    for operator in ("OR", "AND", "NOT"):
        first = Group(operator, (first, *parts[operator])) if parts[operator] else first
    return first


def _is_tagged_word(tokens: list[Token]) -> bool:
    return tokenizer.is_word(tokens[-1]) and any(isinstance(after, Field) and after.tag for after in tokens[-2:-1])


def _field(tokens: list[Token], comes_first: bool) -> Field | None:
    if tokens and isinstance(field := tokens[-1], Field) and field.comes_first == comes_first:
        tokens.pop()
        return field
    return None


def _operand(tokens: list[Token], depth: int) -> Expression:
    before = _field(tokens, comes_first=True)
    if not tokens or isinstance(token := tokens.pop(), Field) or token in (")", *OPERATORS):
        raise bad(_("An operator or a bracket lacks its search term."))
    operand = _bracket(tokens, depth) if token == "(" else _term(token)
    for field in filter(None, (_field(tokens, comes_first=False), before)):
        operand = _with_field(field, operand)
    return operand


def _bracket(tokens: list[Token], depth: int) -> Expression:
    if depth == DEEPEST:
        raise bad(_("The brackets are nested too deeply."))
    inner = _sequence(tokens, depth + 1)
    if not tokens:
        raise bad(_("A bracket is never closed."))
    tokens.pop()
    return inner


def _term(token: str) -> Term:
    if token == '"':
        raise bad(_("A quotation mark is never closed."))
    written = token.strip('" ')
    if not (words := " ".join(text.WORD.findall(written))) or "*" in written.rstrip("*"):
        raise bad(_("“%(term)s” cannot be searched for. A * can only end a term.") % {"term": text.shorten(token, 40)})
    return Term(words, written.endswith("*"), typed=written)


def _with_field(field: Field, expression: Expression) -> Expression:
    """Applies a field to every term that has no field of its own."""
    if isinstance(expression, Group):
        return Group(expression.operator, tuple(_with_field(field, part) for part in expression.parts))
    return expression if expression.fields or expression.tag else replace(expression, fields=field.names, tag=field.tag)


def terms_of(expression: Expression, *, wanted_only: bool = False) -> Iterator[Term]:
    if isinstance(expression, Term):
        yield expression
    else:
        for part in expression.parts[: 1 if wanted_only and expression.operator == "NOT" else None]:
            yield from terms_of(part, wanted_only=wanted_only)


def written(expression: Expression, term: Callable[[Term], str], joints: dict[str, str], inner: bool = False) -> str:
    """Writes the expression in a source's own syntax, with every inner group in brackets."""
    if isinstance(expression, Term):
        return term(expression)
    joined = joints[expression.operator].join(written(part, term, joints, True) for part in expression.parts)
    return f"({joined})" if inner else joined


def quoted(term: Term) -> str:
    """The term in lower case, so that no word is taken for an operator, and in quotes if it is a phrase."""
    return f'"{term.words.lower()}"' if " " in term.words else term.words.lower()


def any_of(terms: list[str]) -> str:
    return f"({' OR '.join(terms)})" if terms[1:] else terms[0]


def matcher(expression: Expression) -> Callable[[Record], bool]:
    """Tests a record as the library's search would: in any form of each word, and by default in its text."""
    wanted = {term: _pattern(term) for term in terms_of(expression)}

    def has(record: Record, prepared: dict[tuple[str, bool], str], term: Term) -> bool:
        for name in term.fields if term.fields and term.fields <= MATCHED else term.fields & MATCHED | TEXT:
            if (name, term.truncated) not in prepared:
                parts = map(text.words, _parts(record, name))
                forms = (words if term.truncated else map(text.stem, words) for words in parts)
                prepared[name, term.truncated] = " | ".join(map(" ".join, forms))  # No phrase spans two parts.
            if wanted[term].search(prepared[name, term.truncated]):
                return True
        return False

    def matches(record: Record) -> bool:
        return _evaluate(expression, partial(has, record, {}))

    return matches


def _evaluate(expression: Expression, has: Callable[[Term], bool]) -> bool:
    if isinstance(expression, Term):
        return has(expression)
    results = (_evaluate(part, has) for part in expression.parts)
    if expression.operator == "NOT":
        return next(results) and not any(results)
    return all(results) if expression.operator == "AND" else any(results)


def _parts(record: Record, name: str) -> Iterator[str]:
    if name == "author":
        for author in record.creators:
            initials = "".join(word[0] for word in text.words(author.given))
            yield f"{author.given} {author.family} {author.given}"
            yield from (f"{author.family} {some}" for some in (initials, initials[:1], " ".join(initials)))
    elif name in ("title", "abstract"):
        yield from filter(None, (getattr(record, name), getattr(record, f"other_{name}")))
    else:
        yield from record.keywords if name == "keywords" else [getattr(record, name)]


def _pattern(term: Term) -> re.Pattern[str]:
    words = text.words(term.words)
    if term.truncated:
        return re.compile(
            r"(?<!\S)" + " ".join(f"(?:[وفبكل]?ال|لل)?{re.escape(word.removeprefix('ال'))}" for word in words)
        )
    return re.compile(rf"(?<!\S){re.escape(' '.join(map(text.stem, words)))}(?!\S)")
