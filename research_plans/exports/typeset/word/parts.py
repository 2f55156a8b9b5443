"""The parts of a Word file that python-docx does not make: the footnotes, and custom properties."""

from collections.abc import Mapping
from typing import Any
from xml.sax.saxutils import escape

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part, XmlPart
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from research_plans.exports.typeset.word.elements import put

SEPARATORS = {-1: "separator", 0: "continuationSeparator"}  # By their ids among the footnotes.
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
_USER_DEFINED = "{D5CDD505-2E9C-101B-9397-08002B2CF9AE}"


def add_footnotes(document: Any, rtl: bool) -> Any:
    notes = parse_xml(f"<w:footnotes {nsdecls('w', 'r')}/>")
    for number, kind in SEPARATORS.items():
        line = put(put(notes, "footnote", type=kind, id=number), "p")
        props = put(line, "pPr")
        put(props, "bidi", val=int(rtl))
        put(props, "spacing", after=0, line=240, lineRule="auto")
        put(put(line, "r"), kind)
    part = XmlPart(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    return part


def add_properties(document: Any, properties: Mapping[str, str]) -> None:
    listed = "".join(
        f'<property fmtid="{_USER_DEFINED}" pid="{number}" name="{name}">'
        f"<vt:lpwstr>{escape(value)}</vt:lpwstr></property>"
        for number, (name, value) in enumerate(properties.items(), start=2)
    )
    xml = f'<Properties xmlns="{_OFFICE}/custom-properties" xmlns:vt="{_OFFICE}/docPropsVTypes">{listed}</Properties>'
    package, name = document.part.package, PackURI("/docProps/custom.xml")
    package.relate_to(
        Part(name, CONTENT_TYPE.OFC_CUSTOM_PROPERTIES, xml.encode(), package), RELATIONSHIP_TYPE.CUSTOM_PROPERTIES
    )
