# A small flat, drawn with one letter to a square metre.
#   pce run --scenario examples/flat.yaml
version: 1
name: flat
task: breakfast

plan: |
  kkkkkhhlllllll
  kkkkkhhlllllll
  kkkkkhhlllllll
  kkkkkhhlllllll
  ..ppphhlllllll
  ..ppphhbbbbb..
  .....hhbbbbb..
  .....hhbbbbb..
rooms: [kitchen, pantry, hall, livingroom, bedroom]  # drawn with their first letters
doors:
  - [kitchen, hall]
  - [kitchen, pantry]
  - [hall, livingroom]
  - [[6, 6], [7, 6]]  # or two cells, as [x, y] from the top left

furniture:
  - {class: fridge, at: [0, 0], is: closable}
  - {class: kitchencabinet, id: left, at: [2, 0], is: closable}
  - {class: kitchencabinet, id: right, at: [3, 0], is: closable}
  - {class: kitchencounter, at: [0, 3]}
  - {class: cabinet, room: pantry, is: closable}
  - {class: table, at: [12, 2]}
  - {class: bookshelf, room: livingroom}
  - {class: nightstand, room: bedroom, is: [surface, closable]}

objects:
  - {class: plate, in: kitchencabinet right, count: 2}
  - {class: plate, on: kitchencounter}
  - {class: mug, in: kitchencabinet left}
  - {class: mug, on: nightstand}
  - {class: juice, in: fridge}
  - {class: cereal, in: cabinet}
  - {class: milk, on: kitchencounter}
  - {class: book, on: bookshelf}
  - {class: slippers, on: hall}  # the floor

goal:
  - on(plate, table) x2
  - on(cereal, table)
  - on(juice, table)
  - inside(milk, fridge)
starts: [bedroom, livingroom]
