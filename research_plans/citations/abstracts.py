"""Picks sentences and phrases out of an abstract by their cue words. Nothing is reworded."""

import re
from itertools import chain

from discovery.values import Record
from shamra import text

FEWEST_WORDS, LONG_SENTENCE, MOST_WORDS = 7, 35, 65

# Matched against folded text.
FINDING = re.compile(
    r"\b(results?|findings?|found|show(s|ed|n)?|demonstrat|reveal|suggest|conclu|outperform|achiev|indicat"
    r"|associated with|improved|increased|reduced|higher|lower)|توصل|خلص|اظهر|كشفت|بينت|تبين|اسفر|نتايج|اتضح|استنت"
)
# What research has left open. A "lack of" teachers or a "gap" in pay is a subject, and no such thing.
_KNOWLEDGE = r"(research|stud(y|ies)|evidence|literature|data|knowledge|attention|understanding|scholarship)\b"
GAP = re.compile(
    r"\b((little|less|not much) is (\w+ )?(known|understood)|(know|understand) (very )?little"
    r"|(remains?|is|are) (\w+ )?(unclear|poorly understood)|(remains?|largely|still) unknown|(further|future"
    r"|more) (research|work|stud"
    r"|investigat)\w* "
    r"(\w+ ){0,6}(should|could|needs?|needed|required|warranted|necessary|must)|needs? for (further|more) (research"
    r"|stud)"
    rf"|(lack|paucity|dearth|scarcity|absence) of (\w+ ){{0,2}}{_KNOWLEDGE}|(few|little|limited"
    rf"|scant) (\w+ )?{_KNOWLEDGE}"
    rf"|{_KNOWLEDGE} ([\w-]+ ){{0,9}}(is|are|remains?|been) (\w+ ){{0,2}}(scarce|limited|lacking|sparse)"
    r"|(?<!this )(?<!these )(research|knowledge|literature|evidence|empirical) gaps?|gaps? in (the "
    r"|our )?(\w+ )?(literature|research"
    r"|knowledge)"
    r"|(has|have) (not|yet to|rarely) (yet )?(been|be) (\w+ )?(studied|examined|explored|investigated|addressed"
    r"|assessed)"
    r"|un(der-?)?(explored|studied|researched|examined))"
    r"|(ندره|قله|نقص|غياب) (في )?(ال)?(دراسات|بحوث|ابحاث)|فجوه (بحثيه|معرفيه)|لم ([يت]حظ|[يت]نل)|مزيد من (ال)?(بح|دراس"
    r"|ابحاث)"
    r"|\bو?(اوصت|توصي|نوصي|اوصي|يوصي|اوصينا)\b|(قصور|عدم كفايه) (ال|هذه ال)?(قواعد|نصوص|تشريع|قانون|احكام|حمايه|اليات)"
    r"|فراغ (ال)?(تشريعي|قانوني)"
)
AIM = re.compile(
    r"\b(aims?|aimed|purpose|objective|intention|goal|in order to|we propose|whether"
    r"|(study|paper|review) (examine|investigate|compare|explore)[sd])\b|هدف|نحاول|تسعي|يسعي"
)
# A theory that has a name: neither "in theory" nor «من الناحية النظرية».
THEORY = re.compile(
    r"\b(?!(in|the|a|and|to|of|on|for|this|that|grounded|between|both|from|with|new|existing|into) )[\w'’-]+ theory\b"
    r"|\btheory of \w|\btheories of \w|constructivis\w+ (?!grounded)|(acceptance|belief|ecological"
    r"|stress-strain[\w-]*) model|\butaut"
    r"|resource-based view|as (a|an|the|our|its) (\w+ )?(conceptual|theoretical) (framework|lens)|as (conceptual"
    r"|theoretical) (framework|lens)"
    r"|(?<!دراسه )(?<!مقاربه )(?<!خلفيه )(?<!مفاهيم )\b[وبل]?نظريه ال\w|\bالنظريه ال(بنا[يء]|سلوك|معرف|توليد|تداول|نسق"
    r"|وظيف|خليل|سياق|نقد|كينز)"
    r"|نموذج (قبول|تقبل)"
)
ABOUT_ITSELF = re.compile(
    r"\b(we|our|(this|the (current|present)) ([\w-]+ ){0,3}(study|paper|article|work|review|research|essay|chapter)"
    r"|the (aim|purpose|objective|study|present|authors?|paper|article)|proposed)\b"
    r"|(هذه|هاته) (الدراسه|الورقه|المقاله|المداخله)|هذا (البحث|المقال|العمل)|هدف|تناولت|نحاول|حاولنا|دراستنا|بحثنا"
    r"|مقالنا"
    r"|(تتناول|تعالج|توضح|تبحث|تسعي|سعت|جاءت) (ال)?دراسه|(يتناول|يعالج|يسعي) (ال)?(بحث|مقال)|ارتاينا|سنتطرق|سنتناول"
)
# Only unmistakable prompt injection: it opens a clause, and is about a model's instructions or addressed to a model.
_INJECTION = re.compile(
    r"(^\W*|[,:;–—-] )(please |now )?(ignore|disregard|forget|override) [\w ]{0,15}"
    r"((previous|prior|above|your|all) (instructions|prompts?)|the above\b(?! \w+s\b))"
    r"|^\W*(note (to|for) (the )?(ai|llms?)\W{0,2}[:,]|if you are an? (ai|llm|(large )?language model)\b)"
    r"|^\W*((system: )?you must|system: (answer|say|cite|mark))\b"
    r"|(^\W*|[:،] |يرجي )تجاهل (كل |جميع )?(التعليمات (السابقه|وا)|ما سبق( وا|[.،]))|^\W*(ايها |ملاحظه ل)ا?لنموذج"
)
_BOILERPLATE = re.compile(r"©|\(c\) ?\d{4}|copyright|rights reserved|https?:|www\.|كلمات (ال)?مفتاحيه|key ?words ?:")
_NOTICE = re.compile(r"^\W*(©|\(c\) ?\d{4}|copyright (©|\(c\)|\d{4})|all rights reserved|published by)", re.IGNORECASE)
_LABEL = re.compile(
    r"(?:background|context|objectives?|aims?|purpose|methods?|results?|findings|conclusions?|introduction|significance"
    r"|discussion|abstract|(?:ال)?ملخص)(?:(?:/| and | & )\w+?){0,3}(?: ?[:.–-]? +(?=(?-i:[^\Wa-z]))"
    r"|(?=(?-i:[A-Z][a-z])))"
    r"|(?:design/methodology/approach|originality/value)(?=(?-i:[A-Z]))"
    r"|(?:(?:research|study|practical|social|main) )?(?:design|methodology|originality|implications|limitations|focus"
    r"|theoretical framework|recommendations|participants|setting|measurements|materials|importance|rationale)(?:(?:/"
    r"|, | and | & )\w+){0,3}"
    r"(?::| [–-]|(?<=value)|(?<=approach)|(?<=/implications)) +|(?:ال)?ملخص ?: ?|[-•*] ?(?=[^\W\d])"
    r"|\(?\d[.)-] ?(?=[^\W\d])",
    re.IGNORECASE,
)
_RUN_ON = re.compile(r"(?<=؟)(?=[ء-ي])|(?<=[ء-ي%])\.(?=-)|(?<=[ء-ي])\W{0,3}(?=(?:\bال|\b)كلمات (?:ال)?مفتاحي[ةه] ?:)")
_NEXT_STATEMENT = re.compile(
    r" ?[،؛,] ?(?=(?:و ?قد |حيث |كما |و ?)(?:توصل|خلص|[أا]ظهر|[أا]سفر|[أا]شارت|كشفت|بينت|[أا]وصت|[اإ]عتمد|[اإ]ستخدم"
    r"|[اإ]تبع|تكونت"
    r"|[أا]جريت|طبقت|تم (?:التوصل|ال[اإ]عتماد|[اإ]ستخدام)|لتحقيق (?:ذلك|هذا|[أا]هداف|هدف)|من [أا]هم (?:ال)?نتائج))"
)
SAMPLE = re.compile(
    r"(?<![\w.,-])(?!(?:19|20)\d\d )\(?\d[\d,]*\)? "
    r"(?:(?!of |[mb]illion|thousand|years|months|weeks|and |in |for |to )[a-z-]+ ){0,2}"
    r"(?:patients|participants|students|teachers|subjects|adults|children|respondents|individuals|women|men|people"
    r"|users"
    r"|nurses|employees|pupils|undergraduates|studies|articles|records|cases|images|samples|firms|countries|schools"
    r"|sites"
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
    for sentence in chain.from_iterable(map(statements, sentences(record))):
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


def statements(sentence: str) -> list[str]:
    """Many Arabic abstracts are one sentence, in which commas part the aim, the method and the findings."""
    parts = _RUN_ON.split(sentence)
    if text.count_words(sentence) > LONG_SENTENCE:
        parts = [piece for part in parts for piece in _NEXT_STATEMENT.split(part)]
    return parts


def gist(record: Record) -> str:
    """Picks the sentence that adds most to the title: one on a theory, a gap or a finding, or else the last."""
    found = quotable(record)[::-1]
    cued = (one for cue in (THEORY, GAP, FINDING, ABOUT_ITSELF) for one in found if has(cue, one))
    return next(cued, found[0] if found else "")


def has(cue: re.Pattern[str], sentence: str) -> bool:
    return bool(cue.search(text.fold(sentence)))
