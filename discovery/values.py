"""The half of discovery's front door that needs no database: the record of a paper, and what can be read from it.

Plans import discovery only from here, from services.py and from its models.
"""

from discovery.formats.csl import item_of as csl_item
from discovery.ranking import grades, phrases, reasons
from discovery.ranking.concepts import Concepts, concepts_in, incidental_terms, studies_laws
from discovery.ranking.key_terms import Term, key_terms
from discovery.ranking.places import country_in, period_in
from discovery.ranking.relevance import best_for_each, clear_matches, telling_words
from discovery.ranking.selection import distinct, is_one_study, is_one_work
from discovery.records.dates import HIJRI_YEARS
from discovery.records.fields import bare_doi
from discovery.records.names import Name
from discovery.records.record import LEGAL_TYPES, STANDALONE_TYPES, DoiCheck, Record, in_script_of, title_says_retracted
