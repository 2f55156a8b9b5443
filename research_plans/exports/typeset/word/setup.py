"""An empty document with the template's page, styles and fonts."""

import uuid
from datetime import UTC, datetime
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.oxml import serialize_part_xml
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm

from research_plans.exports.typeset import FONTS
from research_plans.exports.typeset.blocks import Layout
from research_plans.exports.typeset.word.elements import put, put_field, twips
from research_plans.exports.typeset.word.parts import SEPARATORS

ACCENT, SHADE = "1F5C4A", "EEEEEE"
PAPERS = {"a4": (21.0, 29.7), "letter": (21.59, 27.94)}
# By id: the name that Word knows, size beside the body's, bold, points before and after, and alignment.
STYLES = {
    "Normal": ("Normal", 1, False, 0, 6, "both"),
    "Heading1": ("heading 1", 1.25, True, 18, 6, ""),
    "Heading2": ("heading 2", 1.05, True, 12, 4, ""),
    "Title": ("Title", 1.65, True, 0, 0, "center"),
    "Cover": ("Cover", 1.1, False, 0, 0, "center"),
    "TOCHeading": ("TOC Heading", 1.25, True, 0, 10, ""),
    "TOC1": ("toc 1", 1, False, 0, 2, ""),
    "TOC2": ("toc 2", 1, False, 0, 2, ""),
    "Quote": ("Quote", 0.92, False, 0, 6, "both"),
    "Note": ("Note", 0.9, False, 0, 10, "both"),
    "Caption": ("caption", 1, True, 12, 4, ""),
    "Bibliography": ("Bibliography", 1, False, 0, 6, ""),
    "ListParagraph": ("List Paragraph", 1, False, 0, 3, "both"),
    "TableText": ("Table Text", 0.9, False, 3, 3, ""),
    "FootnoteText": ("footnote text", 0.83, False, 0, 2, ""),
    "Footer": ("footer", 0.85, False, 0, 0, "center"),
}
_SINGLE_SPACED = ("TableText", "FootnoteText", "Footer", "TOC1", "TOC2")


def text_width(layout: Layout) -> int:
    return twips(PAPERS[layout.page.paper][0] - layout.page.margin_start - layout.page.margin_end)


def new_document(layout: Layout) -> Any:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.last_modified_by, about.comments = layout.title[:255], layout.author[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    _set_styles(document.styles.element, layout)
    _set_page(document.sections[0], layout)
    embeds = layout.has_arabic and layout.page.font_ar == "Amiri"
    _set_options(document.settings.element, embeds)
    if embeds:
        _embed_amiri(document.part.part_related_by(RELATIONSHIP_TYPE.FONT_TABLE))
    for name, relation in list(document.part.package.rels.items()):
        if relation.reltype == RELATIONSHIP_TYPE.THUMBNAIL:  # It shows python-docx's blank template.
            del document.part.package.rels[name]
    return document


def _set_page(section: Any, layout: Layout) -> None:
    section.page_width, section.page_height = map(Cm, PAPERS[layout.page.paper])
    for edge, size in layout.margins.items():
        setattr(section, f"{edge}_margin", Cm(size))
    section.footer_distance = Cm(layout.page.margin_bottom / 2)
    section.different_first_page_header_footer = True
    put_field(section.footer.paragraphs[0]._p, "PAGE", "2")
    if layout.rtl:
        put(section._sectPr, "bidi")


def _set_options(options: Any, embeds_fonts: bool) -> None:
    options.clear()
    if embeds_fonts:
        put(options, "embedTrueTypeFonts")
    separators = put(options, "footnotePr")
    for number in SEPARATORS:
        put(separators, "footnote", id=number)
    address = "http://schemas.microsoft.com/office/word"
    put(put(options, "compat"), "compatSetting", name="compatibilityMode", uri=address, val=15)


def _set_styles(styles: Any, layout: Layout) -> None:
    page = layout.page
    styles.clear()
    defaults = put(put(put(styles, "docDefaults"), "rPrDefault"), "rPr")
    put(defaults, "rFonts", ascii=page.font_en, hAnsi=page.font_en, eastAsia=page.font_en, cs=page.font_ar)
    put(defaults, "lang", val="en-GB", bidi="ar-SA")
    for name, (known_as, scale, bold, before, after, alignment) in STYLES.items():
        style = put(styles, "style", type="paragraph", styleId=name, **({"default": 1} if name == "Normal" else {}))
        put(style, "name", val=known_as)
        if name != "Normal":
            put(style, "basedOn", val="Normal")
        if "Heading" in name:
            put(style, "next", val="Normal")
        put(style, "qFormat")
        props, run_props = put(style, "pPr"), put(style, "rPr")
        # In points: Arabic fonts have tall lines of their own, which a multiple would make taller still.
        size = scale * (page.size_ar if layout.rtl else page.size_en)
        line = size * 1.15 * (1 if name in _SINGLE_SPACED else page.line_spacing)
        put(props, "spacing", before=before * 20, after=after * 20, line=round(line * 20), lineRule="atLeast")
        put(props, "jc", val=alignment or "left")  # In a right-to-left paragraph, "left" is where lines start.
        _refine(name, props, layout)
        for tag in ("b", "bCs") if bold else ():
            put(run_props, tag)
        put(run_props, "sz", val=round(2 * scale * page.size_en))
        put(run_props, "szCs", val=round(2 * scale * page.size_ar))
    link = put(styles, "style", type="character", styleId="Hyperlink")
    put(link, "name", val="Hyperlink")
    put(put(link, "rPr"), "color", val=ACCENT)
    mark = put(styles, "style", type="character", styleId="FootnoteReference")
    put(mark, "name", val="footnote reference")
    put(put(mark, "rPr"), "vertAlign", val="superscript")


def _refine(name: str, props: Any, layout: Layout) -> None:
    if name == "Normal":
        put(props, "widowControl")
        put(props, "bidi", val=int(layout.rtl))  # For what the author adds later.
    if name in ("Heading1", "Heading2", "Caption"):
        put(props, "keepNext")
    if name.startswith("Heading"):
        put(props, "outlineLvl", val=int(name[-1]) - 1)
    if name in ("TOC1", "TOC2"):
        put(put(props, "tabs"), "tab", val="right", leader="dot", pos=text_width(layout))
        put(props, "ind", left=twips(0.6) * (name == "TOC2"))
    if name == "Quote":
        put(props, "ind", left=720, right=720)
    if name == "Bibliography":
        put(props, "keepLines")
        put(props, "ind", left=720, hanging=720)
    if name == "Note":
        put(props, "shd", val="clear", color="auto", fill=SHADE)


def _embed_amiri(table: Any) -> None:
    """Few computers have Amiri. Word wants an embedded font's first 32 bytes scrambled with a key."""
    fonts = parse_xml(f"<w:fonts {nsdecls('w', 'r')}/>")
    font = put(fonts, "font", name="Amiri")
    for weight in ("Regular", "Bold", "Italic"):
        data, key = (FONTS / f"Amiri-{weight}.ttf").read_bytes(), uuid.uuid5(uuid.NAMESPACE_OID, weight)
        start = bytes(byte ^ mask for byte, mask in zip(data, key.bytes[::-1] * 2, strict=False))
        kind = "application/vnd.openxmlformats-officedocument.obfuscatedFont"
        part = Part(PackURI(f"/word/fonts/{weight}.odttf"), kind, start + data[32:], table.package)
        embedded = put(font, f"embed{weight}", fontKey=f"{{{str(key).upper()}}}")
        embedded.set(qn("r:id"), table.relate_to(part, RELATIONSHIP_TYPE.FONT))
    table._blob = serialize_part_xml(fonts)
