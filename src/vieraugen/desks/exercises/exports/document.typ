// All text comes from `documents.py`, as strings, so none of it is ever read as markup.
#let content = json(bytes(sys.inputs.content))
#let quiet(body) = text(9pt, luma(95), body)
#let mark = align(center, text(9pt, rgb("#845400"), strong(content.mark)))

#set document(title: content.kind + ": " + content.title)
#set text(size: 10pt, lang: content.language)
#set page(paper: "a4", margin: 20mm, header: mark, numbering: "1 / 1", number-align: right)
#show heading: set block(above: 1.6em, below: 0.8em)
#show heading.where(level: 2): set text(11pt)

#text(12pt, luma(95), content.kind) \
#text(20pt, strong(content.title))

#for section in content.sections {
  heading(level: section.level, section.title)
  for item in section.blocks {
    if item.kind == "paragraph" {
      par(if item.tone == "quiet" { quiet(item.text) } else { item.text })
    } else if item.kind == "facts" {
      grid(
        columns: (38mm, 1fr),
        gutter: 2.5mm,
        ..item.cells.chunks(2).map(((name, value)) => (quiet(name), value)).flatten(),
      )
    } else {
      set text(9pt, hyphenate: true)
      table(
        columns: item.head.len(),
        stroke: (bottom: 0.4pt + luma(200), rest: none),
        inset: (x: 4pt, y: 4pt),
        table.header(..item.head.map(quiet)),
        ..item.cells,
      )
    }
  }
}
