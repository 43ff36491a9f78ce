// A business letter after DIN 5008, form B. All text comes from `letter.py`, as strings.
//
// Typst reuses what it has set before, such as the letterhead and the footer, but only under the
// same styles. So no `set` rule that spans the page may hold anything of a single invoice.
#let accent = rgb("#1f3a5f")
#let quiet = luma(95)
#let hairline = 0.4pt + luma(200)

// A word too long for its column, such as a link, may break anywhere.
#let long-word = regex("\\S{28,}")
#let wrapped(body) = if body.contains(long-word) {
  show long-word: word => word.text.clusters().map(box).join(h(0pt))
  body
} else { body }
#let stacked(lines) = lines.map(wrapped).join(linebreak())
#let picture(svg, ..size) = image(bytes(svg), format: "svg", ..size)
#let mark(from-top, length) = place(top + left, dx: 4mm, dy: from-top, line(length: length, stroke: hairline))

#let background(watermark) = {
  mark(105mm, 4mm)
  mark(148.5mm, 6mm)
  mark(210mm, 4mm)
  if watermark != "" { rotate(-35deg, text(80pt, luma(236), strong(watermark))) }
}

#let footer(columns, page-of) = {
  set text(6.8pt, quiet)
  set block(spacing: 2mm)
  block(width: 100%, height: 2mm, context {
    let (current, last) = (counter(page).get().first(), counter(page).final().first())
    if last > 1 {
      let position = page-of.replace("#1", str(current)).replace("#2", str(last))
      align(right, query(<title>).first().value + " · " + position)
    }
  })
  line(length: 100%, stroke: hairline)
  grid(columns: columns.len(), column-gutter: 1fr, inset: (right: 2mm), ..columns.map(lines => lines.join("\n")))
}

// It ends 45 mm from the top, where the address window begins.
#let letterhead(seller, logo) = block(width: 100%, height: 25mm, below: 0mm, align(right, if logo != "" {
  let tall = picture(logo, height: 20mm)
  context move(dy: -3mm, if measure(tall).width > 65mm { picture(logo, width: 65mm) } else { tall })
} else {
  text(if seller.len() > 80 { 10pt } else { 15pt }, accent, strong(seller))
}))

#let window-and-facts(return-address, address, facts) = grid(
  columns: (80mm, 20mm, 65mm),
  {
    let size = if return-address.clusters().len() > 62 { 5.8pt } else { 6.8pt }
    block(height: 17.7mm, spacing: 0mm, inset: (bottom: 3mm), align(bottom, text(size, quiet, return-address)))
    text(10pt, stacked(address))
  },
  // Holds the subject down to its place, below the window.
  block(height: 48mm),
  pad(top: 5mm, text(8.5pt, grid(
    columns: (auto, 1fr),
    align: (left, right),
    column-gutter: 3mm,
    row-gutter: 2mm,
    ..facts.map(((name, value)) => (text(quiet, name), wrapped(value))).flatten(),
  ))),
)

#let description(body) = {
  let (name, ..details) = body.split("\n")
  wrapped(name)
  if details != () { linebreak() + text(8.5pt, quiet, stacked(details)) }
}

#let positions(head, lines) = table(
  columns: (auto, 1fr, auto, auto, auto, auto),
  align: (left, left, right, right, right, right),
  inset: (x, _) => (y: 2.2mm, left: if x == 0 { 0mm } else { 4mm }, right: 0mm),
  stroke: (_, y) => (bottom: if y == 0 { 0.8pt + accent } else { hairline }),
  table.header(..head.map(name => text(8.5pt, accent, strong(name)))),
  ..lines.map(((number, body, ..figures)) => (number, description(body), ..figures)).flatten(),
)

#let sums(totals) = align(right, block(above: 2mm, breakable: false, grid(
  columns: 2,
  align: (left, right),
  inset: (x, _) => (y: 1.5mm, left: x * 12mm),
  ..totals.slice(0, -1).flatten(),
  grid.hline(stroke: 0.8pt + accent),
  ..totals.last().map(cell => pad(top: 1mm, text(10.5pt, strong(cell)))),
)))

#let payment(terms, giro, caption) = block(breakable: false, if giro == "" { terms } else {
  grid(
    columns: (1fr, 24mm),
    column-gutter: 10mm,
    par(terms) + par(text(8.5pt, quiet, caption)),
    picture(giro, width: 24mm),
  )
})

#let typeset(letter) = {
  set text(font: "Open Sans", size: 9.5pt, lang: letter.language)
  set par(leading: 0.6em, spacing: 1.2em)
  set page(
    paper: "a4",
    margin: (left: 25mm, right: 20mm, top: 20mm, bottom: 38mm),
    background: background(letter.watermark),
    footer-descent: 4mm,
    footer: footer(letter.footer, letter.page_of),
  )
  letterhead(letter.seller, letter.logo)
  {
    set document(title: letter.title, author: letter.seller)
    [#metadata(letter.title)<title>]
  }
  window-and-facts(letter.return_address, letter.address, letter.facts)
  block(above: 6mm, below: 5mm, text(14pt, accent, strong(letter.title)))
  if letter.introduction != "" { par(letter.introduction) }
  positions(letter.head, letter.lines)
  sums(letter.totals)
  v(3mm)
  for paragraph in letter.closing.slice(0, -1) { par(wrapped(paragraph)) }
  payment(letter.closing.last(), letter.giro, letter.giro_caption)
}
