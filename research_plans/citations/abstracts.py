"""Picks sentences and phrases out of an abstract by their cue words. Nothing is reworded."""

import re

from discovery.values import Record
from shamra import text

FEWEST_WORDS, MOST_WORDS = 7, 65

# Matched against folded text.
FINDING = re.compile(
    r"\b(results?|findings?|found|show(s|ed|n)?|demonstrat|reveal|suggest|conclu|outperform|achiev|indicat"
    r"|associated with|improved|increased|reduced|higher|lower)|توصل|خلص|اظهر|كشفت|بينت|تبين|اسفر|نتايج|اتضح|استنت"
)
GAP = re.compile(
    r"\b(little is known|remains? (unclear|unknown|limited|a challenge|challenging)|lack of|few studies|gaps?\b|scarce"
    r"|(further|future|more) (research|work|stud)|(has|have) not been|not yet|limitations?\b"
    r"|un(der-?)?(explored|studied))"
    r"|ندره|قله الدراسات|فجوه|قصور|غياب|لم تحظ|اوصت|توصي|نوصي|ما ?زال|لا [يت]زال|عدم كفايه|مزيد من"
)
AIM = re.compile(
    r"\b(aims?|aimed|purpose|objective|intention|goal|in order to|we propose|whether"
    r"|(study|paper|review) (examine|investigate|compare|explore)[sd])\b|هدف|نحاول|تسعي|يسعي"
)
THEORY = re.compile(
    r"\b(theory|theoretical|constructivis|acceptance model|belief model|conceptual framework)|نظريه |نموذج (قبول|تقبل)"
)
ABOUT_ITSELF = re.compile(
    r"\b(we|our|this (study|paper|article|work|review|research)|the (aim|purpose|objective|study|present)|proposed)\b"
    r"|هذه (الدراسه|الورقه)|هذا (البحث|المقال)|هدف|تناولت|سنحاول|نحاول"
)
# Only unmistakable prompt injection: it opens a clause, and is about a model's instructions or addressed to a model.
_INJECTION = re.compile(
    r"(^\W*|[,:;–—-] )(please |now )?(ignore|disregard|forget|override) [\w ]{0,15}"
    r"((previous|prior|above|your|all) (instructions|prompts?)|the above\b(?! \w+s\b))"
    r"|^\W*(note (to|for) (the )?(ai|llms?)\W{0,2}[:,]|if you are an? (ai|llm|(large )?language model)\b)"
    r"|^\W*((system: )?you must|system: (answer|say|cite|mark))\b"
    r"|(^\W*|[:،] |يرجي )تجاهل (كل |جميع )?(التعليمات (السابقه|وا)|ما سبق( وا|[.،]))|^\W*(ايها |ملاحظه ل)ا?لنموذج"
)
_BOILERPLATE = re.compile(r"©|\(c\) ?\d{4}|copyright|rights reserved|https?:|www\.|الكلمات المفتاحيه|key ?words ?:")
_NOTICE = re.compile(r"^\W*(©|\(c\) ?\d{4}|copyright (©|\(c\)|\d{4})|all rights reserved|published by)", re.IGNORECASE)
_LABEL = re.compile(
    r"(?:background|context|objectives?|aims?|purpose|methods?|results?|findings|conclusions?|introduction|significance"
    r"|discussion|abstract|(?:ال)?ملخص)(?:(?:/| and | & )\w+){0,3} ?[:.-]? +(?=(?-i:[^\Wa-z]))",
    re.IGNORECASE,
)
_DESIGN = re.compile(
    r"\b(systematic (?:literature )?review|scoping review|meta-analysis|randomi[sz]ed (?:controlled |clinical )?trial"
    r"|quasi-experiment\w*|mixed[- ]methods?|case[- ]control|case stud(?:y|ies)"
    r"|cross-sectional|longitudinal (?:study|design)"
    r"|(?:retro|pro)spective(?: cohort)?|cohort study|ethnograph\w+|phenomenolog\w+|grounded theory|focus groups?"
    r"|(?:semi-structured |in-depth )?interviews|questionnaires?|survey|content analysis|thematic analysis"
    r"|cross[- ]validation|simulations?|field experiment|literature review"
    r"|(?:ال)?منهج\w* (?:شبه )?(?:ال)?(?:وصفي|تجريبي|تحليلي|مقارن|تاريخي|استقرائي|نوعي|مختلط|مسحي)"
    r"(?: و?ال(?:تحليلي|ارتباطي|مسحي|مقارن))?"
    r"|دراسة (?:ال)?حالة|مراجعة منهجية|تحليل (?:ال)?(?:مضمون|محتوى)|(?:ال)?استبانة|(?:ال)?استبيان|(?:ال)?مقابلات)\b",
    re.IGNORECASE,
)
SAMPLE = re.compile(
    r"(?<![\w.,-])(?!(?:19|20)\d\d )\(?\d[\d,]*\)? "
    r"(?:(?!of |[mb]illion|thousand|years|months|weeks|and |in |for |to )[a-z-]+ ){0,2}"
    r"(?:patients|participants|students|teachers|subjects|adults|children|respondents|individuals|women|men|people|users"
    r"|nurses|employees|pupils|undergraduates|studies|articles|records|cases|images|samples|firms|countries|schools|sites"
    r"|(?:طالب|تلميذ|معلم|مريض|مشارك|فرد|مسن|موظف|[أا]ستاذ|عامل|ممرض|مبحوث|دراس)[\w\u064b]*"
    r"(?: و(?:طالب|تلميذ|معلم|مريض|ممرض)[ةه])?)(?!\w)",
    re.IGNORECASE,
)


def sentences(record: Record) -> list[str]:
    """Leaves out plain orders to a model. Prompts fence the other sentences, and code confirms the model's answers."""
    return [sentence for sentence in text.sentences(record.abstract) if not has(_INJECTION, sentence)]


def without_notices(record: Record) -> list[str]:
    return [sentence for sentence in sentences(record) if not _NOTICE.search(sentence)]


def quotable(record: Record) -> list[str]:
    """The abstract's sentences without their labels. A very long one is cut at a clause, and marked so."""
    found = []
    for sentence in sentences(record):
        while label := _LABEL.match(sentence):
            sentence = sentence[label.end() :]
        if text.count_words(sentence) < FEWEST_WORDS or _BOILERPLATE.search(text.fold(sentence)):
            continue
        if len(words := sentence.split(" ")) > MOST_WORDS:
            opening = " ".join(words[:MOST_WORDS])
            clause_end = max(map(opening.rfind, ",،;؛"))
            sentence = (opening[:clause_end] if clause_end > len(opening) / 3 else opening).rstrip() + " …"
        found.append(sentence.rstrip(". "))
    return found


def gist(record: Record) -> str:
    """Picks the sentence that adds most to the title: one on a theory, a gap or a finding, or else the last."""
    found = quotable(record)[::-1]
    cued = (one for cue in (THEORY, GAP, FINDING, ABOUT_ITSELF) for one in found if has(cue, one))
    return next(cued, found[0] if found else "")


def has(cue: re.Pattern[str], sentence: str) -> bool:
    return bool(cue.search(text.fold(sentence)))


def _without_background(record: Record) -> str:
    """The title and abstract without the opening background, whose figures and methods are other people's."""
    found = text.sentences(record.abstract)
    start = next((at for at, sentence in enumerate(found) if has(ABOUT_ITSELF, sentence)), 1)
    return " ".join([record.title, *found[min(start, 3) :]])


def designs_named(record: Record) -> list[str]:
    return list({text.vocabulary(name): name for name in _DESIGN.findall(_without_background(record))}.values())[:2]


def sample_named(record: Record) -> str:
    return found[0] if (found := SAMPLE.search(_without_background(record))) else ""
