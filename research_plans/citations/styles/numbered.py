"""The citations of IEEE and Vancouver. One list holds both languages, since its numbers must follow the text."""

from collections.abc import Sequence
from itertools import groupby

from research_plans.citations.styles import parts
from research_plans.citations.styles.author_date import in_text
from research_plans.citations.styles.bibliography import Bibliography, Setting
from research_plans.citations.styles.parts import Cited, Mention, Reference, Span
from research_plans.values import Study

_FORMS = {"ieee": ("[{}]", "[]"), "vancouver": ("{}.", "()")}  # A label in the list, and a citation's brackets.


class Numbered(Bibliography):
    def __init__(self, studies: Sequence[Study], setting: Setting) -> None:
        super().__init__(studies, setting)
        self.label, self.brackets = _FORMS[setting.style.name]
        self.joins = setting.style.name == "vancouver"  # Whether several works share one pair of brackets: (1,3–5).
        self.comma = "، " if setting.language == "ar" else ", "
        self.numbers = {key: number for number, key in enumerate(self.records, start=1)}

    def reference(self, study: Study) -> Reference:
        return Reference(study, self.entries[study.key], self.label.format(self.numbers[study.key]))

    def cite(self, mention: Mention, at: int | None = None, *, each_apart: bool = False) -> Cited:
        keys, page = sorted(mention.keys, key=self.numbers.__getitem__), mention.place(self.records[mention.keys[-1]])
        opening, closing = self.brackets[0], self.brackets[1]
        if mention.narrative or (page and len(keys) == 1):
            record = self.records[keys[0]]
            number = f"{opening}{parts.listed(parts.terms_of(record).comma, str(self.numbers[keys[0]]), page)}{closing}"
            names = [Span(mention.inflected(in_text(record)), key=keys[0])] if mention.narrative else []
            return Cited([Span(number, key=keys[0])], names)
        if self.joins:
            spans = [Span(opening), *self._joined(keys, each_apart)[1:], Span(closing)]
        else:
            each = ((Span(self.comma), Span(f"{opening}{self.numbers[key]}{closing}", key=key)) for key in keys)
            spans = [span for pair in each for span in pair][1:]
        return Cited([*spans, Span(f" ({page})")] if page else spans)

    def _joined(self, keys: Sequence[str], each_apart: bool) -> list[Span]:
        comma, spans = Span("," if self.comma == ", " else self.comma), []
        for _gap, pairs in groupby(enumerate(keys), key=lambda pair: self.numbers[pair[1]] - pair[0]):
            run = [Span(str(self.numbers[key]), key=key) for _at, key in pairs]
            if len(run) > 2 and not each_apart:
                spans += [comma, Span(f"{run[0].text}–{run[-1].text}", key=run[0].key)]
            else:
                spans += [span for work in run for span in (comma, work)]
        return spans
