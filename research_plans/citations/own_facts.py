"""Recognises a report of something that only the researcher could know: a pilot, an approval, a coefficient, a result.

The prompts forbid these. This is a net for their commonest forms, not a proof that none is left.
"""

import re

from shamra import text

_REPORTS = re.compile(
    r"""
    \b(pilot|preliminary\ (study|survey|test|data|results|analysis))\b
        ((?!\b(will|is|because|that|which)\b)[^.;]){0,80}?
        \b((was|were|has\ been|have\ been)\ (conducted|carried|run|completed|administered)
           |showed|revealed|found|indicated|yielded|confirmed)\b
    | \b(we|i|researcher)\ (has\ |have\ )?(conducted|ran|carried\ out|completed)\ an?\ (pilot|preliminary)
    | (?<!that\ )(?<!which\ )\b(was|were|has\ been|have\ been)\ (piloted|pilot.tested)
    | \b(this|the)\ (study|research|protocol|project|proposal)\ (was|has\ been)\ approved
    | \b(committee|board|irb)\ (has\ )?approved\ (this|the)\ (study|research|protocol|project|proposal)
    | \b(approval|clearance|permission)\b [^.;]{0,80}? \b(was|has\ been)\ (obtained|granted|received|secured)
    | \b(we|i|researcher|study)\ (has\ |have\ )?(obtained|received|secured)\ [^.;]{0,30}?(approval|clearance)
    | (α|\balpha)\ ?=\ ?0?\.[5-9]
    | \b(approval|irb|protocol)\ (number|no\.?|reference|\#)\W{0,3}[a-z-]*\d
    | (cronbach|kappa|reliability\ coefficient) [^.;]{0,50}? (\bwas|\bwere|\breached|=)\ ?0?\.\d
    | \b(our|this\ study's)\ (results|findings|data)\ (show|showed|revealed|indicate|indicated|confirm)\b
    | \b[وف]?(اجري|اجرت|اجريت|قام|قامت|اظهرت|كشفت|بينت)\b [^.؛]{0,40}? دراسه\ (ال)?استطلاعيه
    | \b[وف]?(حصلت?\ (الباحثه?|البحث|الدراسه)|تم\ الحصول)\b [^.؛]{0,30}? علي\ (ال)?موافقه
    | \b[وف]?(بلغ|بلغت)\ (قيمه\ )?(معامل|الفا) [^.؛]{0,60}? \d[.,٫]\d
    """,
    re.VERBOSE,
)
_PLANNED = re.compile(
    r"\b(will|once|after|until|before|if|when|unless|no(?!\.)|not|yet|need|plan)\b|\b[وف]?(سوف|لن|لم|لا|ليس|اذا|متي|حتي|بعد)\b"
)
_FIGURE = re.compile(r"\d+(?:[.,٫]\d+)?")


def is_invented(sentence: str, own_words: str) -> bool:
    """Whether an uncited sentence reports such a fact, without the researcher having told us of it."""
    folded = text.fold(sentence)
    report = _REPORTS.search(folded)
    if not report or _PLANNED.search(folded, 0, report.end()):
        return False
    told = " ".join(said for said in map(text.fold, text.sentences(own_words)) if not _PLANNED.search(said))
    subjects = (
        "pilot|preliminary|استطلاعي",
        "approv|clearance|permission|irb|موافق",
        "cronbach|alpha|α|kappa|الفا|ثبات",
    )
    was_told = any(re.search(subject, folded) and re.search(subject, told) for subject in subjects)
    return not (was_told and set(_FIGURE.findall(folded)) <= set(_FIGURE.findall(told)))
