"""The titles before a name and the degrees after it, which no citation style prints."""

import re

# A lone letter such as «م.» is a title only before a whole name, and otherwise an initial.
_TITLES = re.compile(
    r"^(?:(?:Dr|Prof|Professor|Mrs?|Ms|Sir|Assoc|Asst|Assist|Associate|Assistant)(?:\. ?| |\.$)|Eng\. "
    r"|(?:[أاطم]\.? ?){0,2}دة? ?/ ?|[أامذ] ?/ ?|(?:[أاطم]\. ?){1,2}د(?:\. ?| |\.?$)|(?:[أا] ?)?د (?=[^\s.]{2}\S* \S)"
    r"|(?:(?:دة|[دأامذ]) ?\. ?)+(?:م )?(?=[^\s.]{2})"
    r"|(?:ال)?(?:دكتور|[أا]ستاذ|بروفيسور|مهندس|مدرس)ة?(?: (?:ال)?(?:مساعد|مشارك)ة?)?(?: ?/ ?| |$))+"
)
_DEGREE = re.compile(
    r"(?:,? |^)(?:Ph\.? ?D|D\.?Phil|[MB]\.?Sc|M\.?Phil|M\.?Ed|Ed\.?D|Psy\.?D|Pharm\.?D|MBBS|FRC[A-Z]+)\b\.?"
)
_OR_INITIALS = r"(?:M\.?D\.?|MA|MS|MBA|MPH|MSN|BSN|MSW|RN|JD|LLM|DDS|DVM)(?![\w.])"


def without_titles(written: str) -> str:
    return _TITLES.sub("", written)


def without_degrees(written: str) -> str:
    """MD and MA are also initials, so they go only where they cannot be, or in a list that has other titles."""
    titled = _DEGREE.search(written) or re.search(r"\b(?:Dr|Prof)\b", written)
    given_first = r"[A-Z][a-z]+ (?:[A-Z]\.? )" + ("?" if titled else "") + r"[A-Z][\w'-]+"
    name = rf"\b{given_first}|, [A-Z][a-z]+(?: [A-Z]\.?)?"
    return re.sub(rf"({name})(?: {_OR_INITIALS})?(?:, {_OR_INITIALS})+", r"\1", _DEGREE.sub("", written))
