"""Words by which a plan shows that it has dealt with something. Matched against folded text."""

import re

DEFINITION = re.compile(
    r"\b(defin\w+|refers? to|means|meaning|denotes?|understood as|that is,|in which|is (an?|the) )"
    r"|\bو?[يت]عرف|يقصد|تعريف|المقصود|\bو?[يت]عني|اجرايي|\bاي\b|\bوه[وي]\b"
)
PEOPLE = re.compile(r"\b(participants?|population|sample|material|data(sets?)?)\b|البشريه|الموضوعيه|عينه|مجتمع")
PLACE = re.compile(r"\b(sites?|setting|place|country|region|city|institution)|المكانيه")
TIME = re.compile(
    r"\b(months?|years?|weeks?|semesters?|term|period|time|dates?|(19|20)\d\d)\b|الزمانيه|الزمنيه|فتره|شهر"
)
THIS_STUDY = re.compile(r"\b(this|the present|the proposed|my|our) (study|research|project|work)|البحث|الدراسه الحاليه")
GUARDIAN = re.compile(r"\b(guardian|parent|waiver)|ولي |اولياء|الوالدين|الاوصياء|اعفاء")
MINORS = re.compile(
    r"\b(child|pupil|adolescen|teen|minors|infant|kindergarten|preschool|school (student|age)|schoolchild|grade)"
    r"|اطفال|طفل|تلاميذ|مراهق|قاصر|(طلاب|طلبه|طالبات) (الصف|المدارس|المرحله (الابتدا|المتوسط|الاعداد|الثانو|الاساس))"
)
