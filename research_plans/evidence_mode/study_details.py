"""Finds a study's method and sample in its abstract, in the abstract's own words."""

import re
from collections.abc import Iterator

from discovery.values import Record
from research_plans.citations import abstracts
from shamra import text

MOST_METHODS = 3
LONGEST_ABSTRACT = 6000


def _any(pattern: str) -> re.Pattern[str]:
    """Matches whole words. Arabic ones may have a clitic, and any seat of the hamza or form of the last letter."""
    loose = re.sub("[أإ]|(?<![^\\W\\d])ا(?!ل)|(?<=ال)ا", "[اأإ]", pattern).replace("ة", "[ةه]")
    return re.compile(rf"(?<![\w-])(?:و?[بلك]|و)??(?P<name>{loose})(?!\w)", re.IGNORECASE)


_KIND = (
    r"(?:qualitative|quantitative|mixed[- ]methods?|cross-sectional|longitudinal|(?:retro|pro)spective|observational"
    r"|(?:quasi-)?experimental(?= study| design)|quasi-experimental|descriptive(?! stat)|exploratory(?! factor)"
    r"|correlational|phenomenological|(?:auto-?)?ethnographic|case[- ]control|population-based|multi-?cent(?:er|re))"
)
_ARABIC_KIND = (
    "(?:ال)?(?:وصفي|تجريبي|تحليلي|مقارن|تاريخي|استقرائي|استنباطي|نوعي|كيفي|كمي|مختلط|مسحي|ارتباطي|عيادي|قياسي|سيميائي"
    "|أسلوبي|بنيوي|نقدي|ميداني|استطلاعي)ة?"
)
# From the most telling to the least: the design, how the data were gathered, and how they were analysed.
_METHODS = (
    _any(
        r"(?:systematic|scoping|narrative|integrative|rapid|umbrella|critical) (?:literature )?review|meta-?analys[ie]s"
        r"|systematic mapping|bibliometric (?:analysis|study|review)|literature (?:review|survey)"
        r"|randomi[sz]ed,? (?:[\w-]+,? ){0,2}(?:trial|experiment)|(?:multiple[- ])?case[- ]study|cohort study"
        r"|grounded theory|phenomenology|(?:auto-?)?ethnography|narrative inquiry|life histor(?:y|ies)|portraiture"
        r"|(?:action|design-based|design science) research|(?:conceptual|position|theoretical) (?:paper|article|essay)"
        r"|(?:field|laboratory|online|controlled|natural|playback) experiments?|(?:user|pilot|field) study|delphi"
        rf"|{_KIND}(?:,? {_KIND})*(?: cohort| case)? (?:study|design|approach|method(?:s|ology)?|research|survey"
        r"|analysis|inquiry)"
        r"|mixed[- ]methods?|cross-sectional|quasi-experiment|(?:(?<=in this )|(?<=of this )|(?<=^this )"
        r"|(?<=: a ))(?:review|essay)"
        r"|(?:ال)?(?:منهج|منهجين|مقاربة"
        rf"|دراسة) (?:(?:ال)?شبه )?{_ARABIC_KIND}(?: (?:و ?)?(?:المنهج )?{_ARABIC_KIND}){{0,2}}"
        r"|(?:منهج )?دراسة (?:ال)?حالة|منهج المسح(?: الاجتماعي)?|مراجعة منهجية"
    ),
    _any(
        r"(?:semi-?structured |in-depth |telephone |qualitative )*interviews|focus groups?|questionnaires?"
        r"|(?:online |national |telephone |postal |household |aerial |visual |acoustic |line-transect )?surveys?"
        r"|(?:participant|classroom|field) observations?|electronic (?:health|medical) records|panel data"
        r"|passive acoustic (?:monitoring|record(?:ings|ers))|acoustic record(?:ings|ers)|remote sensing"
        r"|(?:ال)?استبانة|(?:ال)?استبيان|(?:ال)?استمارة|(?:ال)?مقابلات|المقابلة|(?:شبكة|بطاقة) (?:ال)?ملاحظة"
    ),
    _any(
        r"(?:content|thematic|discourse|textual|document|narrative|cluster|factor|path|latent class) analysis"
        r"|structural equation model(?:l?ing|s)?|PLS-SEM|(?:logistic|linear|multiple|multivariate"
        r"|hierarchical) regression"
        r"|regression (?:analys[ie]s|models?)|ANOVA|difference-in-differences?|generali[sz]ed (?:additive"
        r"|linear) models?"
        r"|(?:convolutional |recurrent |deep |artificial )neural networks?|random forests?|support vector machines?"
        r"|gradient boosting|XGBoost|decision trees?|(?:\w+-fold )?cross[- ]validation|(?:computer|numerical"
        r"|Monte Carlo) simulations?"
        r"|تحليل (?:ال)?(?:مضمون|محتوى|تباين)|الانحدار (?:الخطي|المتعدد|البسيط|الذاتي)|(?:معامل )(?:ارتباط )?بيرسون"
        r"|نموذج \(?(?:ARDL|VAR|VECM)\)?|التكامل (?:المشترك|المتزامن)"
    ),
)
# These are matched against folded text.
_OF_OTHERS = re.compile(
    r"\b(previous|prior|earlier|past|existing|future|further|few|many|most|several|other|recent) (\w+ )?(stud|research"
    r"|work)"
    r"|\b(instead of|rather than|typically|traditionally|usually|is needed|are needed|worldwide|each year)\b"
    r"|الدراسات السابقه|اوصت|توصي"
)
_DOES = re.compile(
    r"\b(i|was|were|here|methods?|participants|data ?sets?|drawing|drew|based on|findings|results|completed"
    r"|participated|(is|are) \w+ed)\b"
    r"|\b(و?تم|تمت)\b|عينه|منهج|اداه"
)

_USES = re.compile(
    r"\b(used|using|uses|use of|we use|employ(s|ed|ing)?|conducted|applied|adopted|collected|utili[sz]ed|performed"
    r"|analy[sz]ed)\b"
    r"|اعتمد|اعتماد|استخدم|استخدام|استعمل|اتبع|اتباع|اجري|طبق"
)

_NUMBER_WORDS = (
    "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[- ](?:one|two|three|four|five|six|seven|eight|nine))?"
)
_DIGITS = r"\d{1,3}(?:[, ]\d{3})+|\d+"
_COUNT = (
    rf"(?<![\w.,/%$=<>–-])(?<!aged )(?<!grade )(?<!type )(?<!study )(?<!hundred )(?<!hundred and )(?<!\d to )"
    rf"(?!(?:19|20)[0-2]\d |19\d\d )(?:{_DIGITS}|{_NUMBER_WORDS})"
)
_BETWEEN = (
    r"(?:(?:(?<!s )(?<!\d )and )?(?!(?:of|[mb]illion|thousand|hundred|per|percent|years?|months?|weeks?|days?|hours?"
    r"|times|and|or|in|for|to|the|with"
    r"|from|that|by|on|as|among|were|was|are|more|groups?|types?|different)\b)[a-z][\w-]* ){0,4}?"
)
_PEOPLE = (
    "patients|participants|students|teachers|educators|subjects|adults|children|adolescents|respondents|individuals"
    "|women"
    "|men|males|females|boys|girls|people|persons|users|nurses|physicians|doctors|clinicians|radiologists|employees"
    "|workers"
    "|managers|pupils|learners|undergraduates|parents|mothers|members|partners|gamblers|consumers|customers|experts"
    "|farmers"
    "|professionals|practitioners|volunteers|residents|veterans|youths?|principals|researchers|instructors|informants"
    "|households|families|couples|infants|callers|clients|stakeholders|academics|leaders|others|(?-i:[A-Z][a-z]+[ai]ns)"
)
_TEXTS = "studies|articles|papers|publications|trials|documents"
_MATERIAL = (
    f"{_TEXTS}|records|cases|images|scans|samples|instances|responses|questionnaires|interviews|observations|recordings"
    "|firms|companies|enterprises|SMEs|banks|matrices|journals|essays|posts|tweets"
)
_SITES = "schools|sites|countries|hospitals|universities|cities|provinces|plots|stands"
_ARABIC_UNITS = (
    "طالب|طلاب|طلبة|تلميذ|تلاميذ|معلم|مدرس|مريض|مرضى|مشارك|فرد|[أا]فراد|مفرد|مسن|موظف|[أا]ستاذ|[أا]ساتذ|عامل|عمال|ممرض"
    "|مبحوث"
    "|طفل|[أا]طفال|مراهق|زبون|متعامل|مستخدم|مستجوب|زبائن|مستهلك|[إا]طار|لاعب|مدير|طبيب|[أا]طباء|امر[أا]ة|شاب|عضو|مؤسس"
    "|شرك|بنك|بنوك|حال[ةا]|[أا]سر[ةه]"
)
_ARABIC_UNIT = rf"(?:{_ARABIC_UNITS})\w{{0,3}}(?: ?و ?(?:{_ARABIC_UNITS})\w{{0,2}})?(?!\w)"
_ARABIC_NUMBER = (
    "(?:(?:[اإ]حدى|[اإ]ثن[يت]+ن|ثلاث|[أا]ربع|خمس|ست|سبع|ثماني?|تسع)ة? و ?)?(?:عشر|ثلاث|[أا]ربع|خمس|ست|سبع|ثمان"
    "|تسع)(?:ين|ون)"
)
_N = rf"\bn ?= ?(?:{_DIGITS})(?![\d%]|\.\d)"
_LARGE_COUNT = rf"(?=\d){_COUNT}"  # "Two studies" and "three questionnaires" describe a paper, not its sample.
# People are a study's sample before the material that they gave, and that before the places where they were found.
_SAMPLES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_COUNT} {_BETWEEN}(?:{_PEOPLE})(?: (?:{_PEOPLE}))*\b(?!-)"
        rf"|(?:\b(?-i:[A-Z])[a-z]+ )?(?:(?:fe)?male |family )?\b(?:{_PEOPLE}) \({_N}"
        rf"|(?<![\d.,/])(?!(?:19|20)\d\d )(?:\d+ ?\)? ?|\b{_ARABIC_NUMBER} )(?:من ال)?{_ARABIC_UNIT}",
        _N,
        rf"{_LARGE_COUNT} {_BETWEEN}(?:{_MATERIAL})\b(?!-)",
        rf"{_LARGE_COUNT} {_BETWEEN}(?:{_SITES})\b(?!-)",
    )
]
_CONTROLS = re.compile(rf"{_COUNT} {_BETWEEN}controls\b", re.IGNORECASE)
_AND = re.compile(r"(?: with(?: [\w-]+){1,4}?)?(?: \([^()]{0,60}\))?,? (?:and |و ?)")
_REVIEWED = re.compile(rf"{_COUNT} {_BETWEEN}(?:{_TEXTS})\b(?!-)", re.IGNORECASE)
_PART = re.compile(
    r"(?:\b(?:study|experiment|phase) \d\b.{0,12}|\bof (?:whom|which|these|them),? |\bonly |\bsub(?:set|section"
    r"|sample).{0,20}"
    r"|منهم \(?|بواقع \(?)$",
    re.IGNORECASE,
)
# These are matched against folded text.
_IS_REVIEW = re.compile(r"(systematic|scoping|literature|this) review|meta-?analys|bibliometric")
_KEPT = re.compile(r"\b(includ|met |eligible|selected|retained|reviewed|synthesi|final|meta-?analysis of)")
_TOOK_PART = re.compile(r"\b(participat|sample|recruit|enrolled \d|completed|interviewed|surveyed|total of)|عينه")


def _own_sentences(record: Record) -> list[str]:
    """Leaves out the opening background and what is said of other studies, whose methods and figures are theirs."""
    sentences = text.sentences(_unmarked(record.abstract[:LONGEST_ABSTRACT]))
    found = [statement for sentence in sentences for statement in abstracts.statements(sentence)]
    own = (at for at, one in enumerate(found) if _says_what_was_done(one))
    return [one for one in found[next(own, 1) :] if _is_own(one)]


def _says_what_was_done(sentence: str) -> bool:
    return any(abstracts.has(cue, sentence) for cue in (abstracts.ABOUT_ITSELF, _DOES, _USES))


def _is_own(sentence: str) -> bool:
    return not abstracts.has(_OF_OTHERS, sentence)


def _methods_in(sentence: str) -> Iterator[tuple[int, str]]:
    """Each method that is named, with its rank: 0 for a design."""
    for rank, pattern in enumerate(_METHODS):
        yield from ((rank, found["name"]) for found in pattern.finditer(sentence))


def methods_named(record: Record) -> list[str]:
    """The design, the instrument and the analysis, as far as each is named."""
    # A title's "random forests" or "surveys" may be its subject, so only a design is taken from it.
    named = [found for found in _methods_in(record.title) if found[0] == 0]
    for sentence in _own_sentences(record):
        named += [found for found in _methods_in(sentence) if found[0] == 0 or _says_what_was_done(sentence)]
    if any(rank == 0 and abstracts.has(_IS_REVIEW, f"this {name}") for rank, name in named):
        named = [found for found in named if found[0] == 0]  # The rest belong to the studies that it reviews.
    chosen: list[str] = []
    for rank in range(len(_METHODS)):
        new = [name for its, name in named if its == rank and not any(_overlap(name, other) for other in chosen)]
        chosen += sorted(new[:2], key=lambda name: " " not in name)[:1]
    for rank, name in named:  # A study that compares several techniques is not a study of the first.
        if rank == len(_METHODS) - 1 and not any(_overlap(name, other) for other in chosen):
            chosen.append(name)
    return [re.sub(r"\b[A-Z][a-z]+", lambda word: word[0].lower(), name) for name in chosen[:MOST_METHODS]]


def tells_the_method(record: Record, sentence: str) -> bool:
    """Whether the sentence says how the study was done, rather than what its method showed."""
    if not abstracts.has(_USES, sentence) or not _is_own(sentence) or abstracts.has(abstracts.FINDING, sentence):
        return False
    named = {text.fold(name) for name in methods_named(record)}
    return any(text.fold(name) in named for _rank, name in _methods_in(_unmarked(sentence)))


def _unmarked(content: str) -> str:
    return re.sub("[\u0640\u064b-\u065f]", "", content)


def _overlap(one: str, other: str) -> bool:
    """Whether they name one thing, as "online survey" and "cross-sectional survey" do."""
    shared = text.vocabulary(one) & text.vocabulary(other)
    return shared in (text.vocabulary(one), text.vocabulary(other)) or "survey" in shared


def sample_named(record: Record) -> str:
    """Nothing, where the only counts are of a part of the sample."""
    sentences = sorted(_own_sentences(record), key=lambda sentence: not abstracts.has(_TOOK_PART, sentence))
    if any(abstracts.has(_IS_REVIEW, f"this {name}") for name in methods_named(record)):
        kept = [found[0] for one in sentences if abstracts.has(_KEPT, one) for found in _REVIEWED.finditer(one)]
        return kept[-1] if kept else ""
    for pattern in _SAMPLES:
        for sentence in sentences:
            if found := pattern.search(sentence):
                is_one_of_several = pattern.pattern == _N and pattern.search(sentence, found.end())
                if is_one_of_several or _PART.search(sentence, 0, found.start()):
                    return ""
                return _with_second_group(pattern, sentence, found)
    return ""


def _with_second_group(pattern: re.Pattern[str], sentence: str, found: re.Match[str]) -> str:
    """The count, and one that is joined to it: "40 patients with epilepsy and 38 healthy controls"."""
    joined = _AND.match(sentence, found.end())
    other = joined and (pattern.match(sentence, joined.end()) or _CONTROLS.match(sentence, joined.end()))
    words = re.sub(r" \([^()]*\)", "", sentence[found.start() : (other or found).end()])
    if text.is_arabic(words):
        return text.one_line(re.sub(r"[()]|(?<=\d)(?=[ء-ي])", " ", words))
    return f"{words})" if "(" in words else words
