"""Adds the XML elements that python-docx has no accessor for. Word refuses a file whose elements are out of order."""

from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

_ORDERS = {
    "pPr": "pStyle keepNext keepLines pageBreakBefore widowControl numPr pBdr shd tabs bidi spacing ind "
    "contextualSpacing jc outlineLvl rPr",
    "rPr": "rStyle rFonts b bCs i iCs color sz szCs highlight u vertAlign rtl lang",
    "tblPr": "tblStyle bidiVisual tblW jc tblBorders tblLayout tblCellMar tblLook",
    "tcPr": "tcW shd tcMar vAlign",
    "sectPr": "headerReference footerReference type pgSz pgMar cols titlePg bidi docGrid",
}
_RANKS = {
    qn(f"w:{parent}"): {qn(f"w:{tag}"): rank for rank, tag in enumerate(order.split())}
    for parent, order in _ORDERS.items()
}


def put(parent: Any, tag: str, **attributes: object) -> Any:
    """Adds a child element at the position that Word requires."""
    child: Any = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    ranks = _RANKS.get(parent.tag, {})
    later = (other for other in parent if ranks.get(other.tag, 0) > ranks[child.tag]) if ranks else iter(())
    if (following := next(later, None)) is None:
        parent.append(child)
    else:
        following.addprevious(child)
    return child


def twips(centimetres: float) -> int:
    return round(centimetres * 567)


def open_field(parent: Any, instruction: str) -> None:
    """What follows, until `close_field`, is the field's value as last worked out."""
    put(put(parent, "r"), "fldChar", fldCharType="begin")
    code = put(put(parent, "r"), "instrText")
    code.text = f" {instruction} "
    code.set(qn("xml:space"), "preserve")
    put(put(parent, "r"), "fldChar", fldCharType="separate")


def close_field(parent: Any) -> None:
    put(put(parent, "r"), "fldChar", fldCharType="end")


def put_field(parent: Any, instruction: str, value: str) -> None:
    open_field(parent, instruction)
    put(put(parent, "r"), "t").text = value
    close_field(parent)
