// Typesets the blocks of blocks.py. Every string comes from the JSON, and is only ever shown.
#let plan = json(bytes(sys.inputs.plan))
#let look = plan.page
#let (latin, arabic) = ((look.font_en, "Libertinus Serif", "Amiri"), (look.font_ar, "Amiri", "Libertinus Serif"))
#let own-size = if plan.rtl { look.size_ar } else { look.size_en }
#let way(is-rtl) = (dir: if is-rtl { rtl } else { ltr }, lang: if is-rtl { "ar" } else { "en" })
#let side = if plan.rtl { right } else { left }
#let accent = rgb("1f5c4a")

#set document(title: plan.title, author: plan.author, date: none)
#set page(paper: look.paper, margin: plan.margins.pairs().map(((edge, size)) => (edge, size * 1cm)).to-dict())
#set text(font: if plan.rtl { arabic } else { latin }, size: own-size * 1pt, ..way(plan.rtl))
#set text(top-edge: 0.75em, bottom-edge: -0.25em, hyphenate: false)
#let leading = (look.line_spacing * 1.15 - 1) * 1em
#set par(justify: true, leading: leading, spacing: leading + 0.6em)
#set list(indent: 0.8em, spacing: leading + 0.25em, marker: [•])
#set enum(indent: 0.8em, spacing: leading + 0.25em)
#show heading: set par(justify: false)
#show heading.where(level: 1): set text(size: own-size * 1.25pt)
#show heading.where(level: 2): set text(size: own-size * 1.05pt)
#show heading: set block(above: 1.6em, below: leading + 0.4em)

#show math.equation: set text(font: ("New Computer Modern Math", "Amiri"), dir: ltr)
#set footnote.entry(separator: align(side, line(length: 30%, stroke: 0.5pt)), indent: 0em, gap: 0.45em)

#let formula(it) = {
  let parts = it.parts.map(formula)
  if it.kind == "mtext" { math.upright(it.text) }
  else if it.kind in ("mi", "mo") and it.text.codepoints().len() == 1 { [#symbol(it.text)] }
  else if it.kind in ("mi", "mo", "mn") { text(it.text) }
  else if it.accent != "" { math.accent(parts.at(0), it.accent) }
  else if it.kind == "mfrac" { math.frac(..parts) }
  else if it.kind == "msqrt" { math.sqrt(..parts) }
  else if it.kind == "mroot" { math.root(..parts.rev()) }
  else if it.kind in ("msup", "mover") { math.attach(parts.at(0), t: parts.at(1)) }
  else if it.kind in ("msub", "munder") { math.attach(parts.at(0), b: parts.at(1)) }
  else if it.kind in ("msubsup", "munderover") { math.attach(parts.at(0), b: parts.at(1), t: parts.at(2)) }
  else if it.kind == "mtable" { math.mat(delim: none, ..it.parts.map(row => row.parts.map(formula))) }
  else if it.parts.len() > 2 and it.parts.first().text in ("(", "[", "{") and it.parts.last().text in (")", "]", "}") {
    math.lr(parts.join())
  } else { [#parts.join()] }
}

#let run(it) = {
  if it.breaks { return linebreak() }
  if it.formula != none {
    let shown = math.equation(block: false, if it.display { math.display(formula(it.formula)) } else { formula(it.formula) })
    // In a box it is one piece, which Arabic around it cannot turn round.
    let piece = text(dir: ltr, size: look.size_en / own-size * 1em, shown)
    return if it.display { box(width: 100%, inset: (y: 0.4em), align(center, piece)) } else if plan.rtl { box(piece) } else { piece }
  }
  if it.note != none { return footnote([#metadata(it.note.rtl)#it.note.runs.map(run).join()]) }
  let (font, size) = if it.rtl or it.figure { (arabic, look.size_ar) } else { (latin, look.size_en) }
  let shown = text(font: font, size: size / own-size * 1em, it.text)
  if it.bold { shown = strong(shown) }
  if it.italic { shown = emph(shown) }
  if it.script == "sup" { shown = super(typographic: false, shown) }
  if it.script == "sub" { shown = sub(typographic: false, shown) }
  if it.blank { shown = highlight(fill: rgb("fff2a8"), top-edge: 0.95em, bottom-edge: -0.35em, shown) }
  if it.link != "" { shown = link(it.link, text(fill: accent, shown)) }
  else if it.cites != "" { shown = link(label(it.cites), shown) }
  shown
}
// Each note runs in its own direction, with its number at the start.
#show footnote.entry: it => {
  let is-rtl = it.note.body.children.first().value
  set text(..way(is-rtl))
  set par(justify: false, leading: if is-rtl { 0.6em } else { 0.35em })
  let number = counter(footnote).at(it.note.location()).first()
  block(width: 100%, align(start, par[#super(typographic: false, str(number)) #it.note.body]))
}
#let runs(it) = [#it.runs.map(run).join()]
#let paragraph(it) = text(..way(it.rtl), par(runs(it)))
#let cell(it) = align(side, paragraph(it))

#let compact(breakable, body) = {
  set text(size: 0.9em)
  set par(justify: false, leading: if plan.rtl { 0.55em } else { 0.3em })
  block(breakable: breakable, above: 1em, below: 1.4em, body)
}

#let reference(it) = {
  set text(..way(it.rtl))
  set par(justify: false)
  let entry = [#metadata(none)#label(it.anchor)#runs(it)]
  if it.label == "" {
    block(width: 100%, breakable: false, par(hanging-indent: 1.27cm, entry))
  } else {
    block(breakable: false, grid(columns: (1.1cm, 1fr), text(font: latin, size: look.size_en * 1pt, it.label), entry))
  }
}

#let gantt(it) = compact(it.rows.len() > 20, table(
  columns: (it.share * 100%, ..it.columns.map(_ => 1fr)),
  stroke: 0.4pt + luma(190),
  inset: (x, _) => (x: if x == 0 { 5pt } else { 0pt }, y: 6pt),
  align: horizon,
  cell(it.corner),
  ..it.columns.map(month => align(center, text(font: latin, size: 9pt, month))),
  ..it.rows.map(row => (cell(row.name), ..row.bar.map(on => table.cell(fill: if on { accent }, none)))).flatten(),
))

#let show-block(it) = {
  if it.at("new_page", default: false) { pagebreak(weak: true) }
  if it.kind in ("section", "subsection") {
    heading(level: if it.kind == "section" { 1 } else { 2 }, runs(it))
  } else if it.kind == "list" {
    let items = it.items.map(item => item.map(show-block).join())
    if it.start == none { list(..items) } else { enum(start: it.start, ..items) }
  } else if it.kind == "table" {
    compact(not it.short, table(
      columns: it.widths.map(share => share * 100%),
      stroke: 0.4pt + luma(150),
      inset: 6pt,
      fill: (_, y) => if y == 0 { luma(238) },
      table.header(..it.rows.first().map(cell)),
      ..it.rows.slice(1).flatten().map(cell),
    ))
  } else if it.kind == "gantt" {
    gantt(it)
  } else if it.kind == "reference" {
    reference(it)
  } else if it.kind == "quote" {
    pad(x: 1.27cm, text(size: 0.92em, paragraph(it)))
  } else if it.kind == "note" {
    block(width: 100%, inset: 9pt, fill: luma(238), text(size: 0.9em, paragraph(it)))
  } else if it.kind == "caption" {
    block(sticky: true, above: 1.6em, strong(paragraph(it)))
  } else {
    paragraph(it)
  }
}

#page({
  set align(center)
  set par(justify: false, spacing: leading)
  let shown(it) = if it.kind == "title" { text(size: 1.65em, strong(paragraph(it))) } else { text(size: 1.1em, paragraph(it)) }
  let fields(place, gap) = plan.cover.at(place).map(lines => lines.map(shown).join()).join(v(gap))
  fields("top", 0em)
  v(1fr)
  fields("title", 1.4em)
  v(1fr)
  fields("bottom", 1em)
  v(0.3fr)
})

#set page(footer: context align(center, text(font: latin, size: 10pt, counter(page).display())))
#outline(title: plan.contents, indent: 1.2em)
#pagebreak()
#plan.blocks.map(show-block).join()

#context [#metadata(query(heading.where(outlined: true)).map(it => it.location().page())) <heading-pages>]
