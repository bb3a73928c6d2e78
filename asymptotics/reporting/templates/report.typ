#let report = json(bytes(sys.inputs.document))
#let ink = (
  strong: rgb("004f7c"), good: rgb("00624a"), bad: rgb("9c3d00"),
  unsure: rgb("625400"), broken: rgb("7b2a58"),
)
#set page(paper: "a4", margin: 2cm, numbering: "1")
#set text(size: 10.5pt, font: ("Libertinus Serif", "New Computer Modern Math"))
// A slide is as tall as what it holds, so nothing spills.
#set page(width: 28cm, height: auto, margin: 1cm, numbering: none) if report.projected
#set text(size: 15pt) if report.projected

#let svg(source, width) = image(bytes(source), format: "svg", width: width)
#let prose(pieces) = for piece in pieces {
  if "svg" in piece {
    box(baseline: piece.depth * 1em, svg(piece.svg, calc.min(piece.width, 45) * 1em))
  } else if piece.tone == none { piece.text } else {
    text(fill: ink.at(piece.tone), weight: "bold", piece.text)
  }
}
#let caption(pieces) = text(size: 0.9em, fill: luma(70), prose(pieces))

#text(size: 1.9em, weight: "bold", prose(report.title))

#for item in report.blocks {
  if item.kind == "section" and report.projected { pagebreak() }
  if item.kind == "section" { heading(level: 1, prose(item.text)) }
  else if item.kind == "heading" { heading(level: 2, prose(item.text)) }
  else if item.kind == "formula" { align(center, prose(item.text)) }
  else if item.kind == "bullets" { list(..item.items.map(prose)) }
  else if item.kind == "code" { raw(item.text, block: true) }
  else if item.kind == "text" and item.tone == none { block(prose(item.text)) }
  else if item.kind == "text" {
    let colour = ink.at(item.tone)
    block(
      width: 100%, inset: 0.7em, fill: colour.lighten(92%), stroke: (left: 2pt + colour),
      prose(item.text),
    )
  } else if item.kind == "table" {
    block(sticky: true, caption(item.caption))
    table(
      columns: item.rows.first().len(), stroke: none, inset: (x: 0.6em, y: 0.35em),
      table.hline(), table.header(..item.rows.first().map(cell => strong(prose(cell)))),
      table.hline(stroke: 0.4pt), ..item.rows.slice(1).map(row => row.map(prose)).flatten(),
      table.hline(),
    )
  } else if item.kind == "figure" {
    block(breakable: item.plots.len() > 4, {
      let cells = item.plots.map(((plot, span)) => grid.cell(colspan: span, svg(plot, 100%)))
      grid(columns: (1fr, 1fr), gutter: 0.6em, ..cells)
      caption(item.caption)
    })
  }
}
