// All text comes from `formats.py`, as strings, so none of it is ever read as markup.
#let report = json(bytes(sys.inputs.report))
#let quiet(body) = text(9pt, luma(95), body)
#let hairline = 0.4pt + luma(200)

#set document(title: report.title)
#set text(size: 10pt, lang: report.language)
#set page(paper: "a4", margin: 20mm, numbering: "1 / 1", number-align: right)
#show heading: set block(above: 1.8em, below: 0.9em)

#text(20pt, strong(report.title)) \
#report.notes.map(quiet).join(linebreak())

#grid(
  columns: (1fr,) * 3,
  gutter: 2mm,
  ..report.tiles.map(((name, value)) => block(width: 100%, inset: 3mm, stroke: hairline, radius: 2mm)[
    #quiet(name) \ #text(13pt, strong(value))
  ]),
)

#for section in report.sections {
  heading(level: 2, section.title)
  if section.chart != none { image(bytes(section.chart), format: "svg", width: 100%) }
  table(
    columns: (1fr,) * section.head.len(),
    stroke: (bottom: hairline, rest: none),
    inset: (x: 3pt, y: 4pt),
    align: (column, _) => if column in section.numeric { right } else { left },
    table.header(..section.head.map(quiet)),
    ..section.rows.flatten(),
  )
  quiet(section.note)
}
