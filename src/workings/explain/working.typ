// How each step of a working is set. pdf.py appends the calls, with every text as a string.

// The first two come with Typst. Scripts that none of these has are found among the system's other fonts.
#let text-fonts = (
  "Libertinus Serif",
  // It has the letters of some scripts too, but cannot join them.
  (name: "New Computer Modern Math", covers: regex("[\p{Common}\p{Greek}]")),
  "Noto Serif", "Noto Naskh Arabic", "Noto Serif Devanagari", "Noto Serif Thai", "Noto Serif CJK SC",
  "Times New Roman", "Nirmala UI", "Kohinoor Devanagari", "Lohit Devanagari", "FreeSerif",
)
#let code-fonts = ((name: "DejaVu Sans Mono", covers: regex("\P{Arabic}")), ..text-fonts)
#let faint = luma(90)
#let hairline = 0.4pt + luma(170)

#let working(title, footer, mark, width, height, margin, body) = {
  set document(title: title, keywords: mark)
  set text(font: text-fonts, size: 11pt, top-edge: 0.75em, bottom-edge: -0.2em)
  set par(leading: 0.35em, spacing: 0.75em)
  set page(width: width, height: height, margin: margin, footer: context {
    set text(size: 8pt, fill: faint)
    grid(columns: (1fr, auto), column-gutter: 2em, footer, counter(page).display("1 / 1", both: true))
  })
  show heading: set block(above: 1.2em, below: 0.6em)
  show heading.where(level: 1): set text(size: 16pt)
  show heading.where(level: 2): set text(size: 12.5pt)
  heading(level: 1, title)
  body
}

#let right-to-left(content) = {
  set text(dir: rtl)
  par(content)
}
#let words(content) = box(text(font: text-fonts, content))
#let small(content) = text(size: 9pt, fill: faint, content)
#let caption(content) = block(sticky: true, above: 1em, below: 0.4em, emph(content))

#let formula(name, sides, after) = {
  show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
  block(par(hanging-indent: 2em, leading: 0.5em, name + sym.lrm + " " + sides + after))
}

#let panel(widths, aligns, header, is-short, is-grid, ..cells) = block(breakable: not is-short, below: 1em, {
  set text(size: 10pt)
  table(
    columns: widths,
    align: (x, y) => if is-grid and x > 0 { center } else { aligns.at(x) } + if is-grid { horizon } else { top },
    inset: (x: 4.5pt, y: 3pt),
    stroke: if is-grid { hairline } else { (x, y) => (bottom: hairline) },
    ..if header.len() > 0 { (table.header(..header.map(strong), table.hline(stroke: 0.6pt)),) },
    ..cells,
  )
})
#let marked(content) = table.cell(fill: rgb("#dcf0e2"), strong(content))
#let shaded(level, content) = table.cell(fill: color.mix((rgb("#f06e28"), level), (white, 100% - level)), content)
#let gap(digits) = table.cell(stroke: 0.8pt + black, box(width: digits * 5pt, height: 7mm))

#let token(content, label, fill) = box(inset: (bottom: 3pt), grid(
  align: center,
  inset: (x: 3pt, y: 2pt),
  grid.cell(fill: fill, text(font: code-fonts, size: 9pt, content)),
  small(label),
))

#let listing(..lines) = {
  set text(font: code-fonts, size: 8pt)
  set par(leading: 0.22em, spacing: 0.22em, hanging-indent: 4em)
  block(below: 1.2em, lines.pos().map(par).join())
}

#let matched(content) = highlight(fill: rgb("#dcf0e2"), strong(content))
#let occurrences(..lines) = block(below: 1em, {
  set text(size: 9.5pt)
  let row((source, is-rtl, line)) = (par(text(dir: if is-rtl { rtl } else { ltr }, line)), small(source))
  table(
    columns: (1fr, 20%),
    align: (x, y) => if x == 0 and lines.pos().at(y).at(1) { right } else { left },
    inset: (x: 4.5pt, y: 2.5pt),
    stroke: (x, y) => (bottom: hairline),
    ..lines.pos().map(row).flatten(),
  )
})

// Lengths are the drawing's own, and `unit` is one of them on the page.
#let drawing(strokes, width, height, unit, ..labels) = block(width: width * unit, height: height * unit, breakable: false, {
  place(image(bytes(strokes), format: "svg", width: 100%))
  for (x, y, content, is-note) in labels.pos() {
    set text(size: if is-note { 13 } else { 16 } * unit, top-edge: "baseline", bottom-edge: "baseline")
    place(dx: (x - width) * unit, dy: y * unit, box(width: 2 * width * unit, align(center, content)))
  }
})

// A long label has its line below it.
#let answer-line(label) = block(breakable: false, above: 1.5em, layout(size => {
  let rule = line(length: 100%, stroke: 0.5pt)
  if measure(label).width > 0.6 * size.width {
    grid(row-gutter: 7mm, label, rule)
  } else {
    grid(columns: (auto, 1fr), column-gutter: 0.6em, align: bottom, box(height: 1em, label), rule)
  }
}))

#let handwritten-line = 7mm
#let room(lines) = if lines > 0 {
  block(width: 100%, height: lines * handwritten-line, stroke: hairline, inset: 4pt, breakable: false, small("Working"))
}

// On one page if one can hold it, if need be with less room to work. The first stays with the title.
#let questions = counter("questions")
#let question(body, lines) = questions.step() + context {
  let is-first = questions.get() == (1,)
  let taken = if is-first { here().position().y - page.margin } else { 0pt }
  layout(size => {
    let spare = size.height - taken - measure(body, width: size.width).height - 30pt
    let fits = spare / handwritten-line >= calc.min(lines, 3)
    let drawn = body + room(if fits { calc.min(lines, spare / handwritten-line) } else { lines })
    block(breakable: is-first or not fits, width: 100%, inset: (top: 0.8em), drawn)
  })
}
