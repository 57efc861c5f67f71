version: 1
name: stored
plan: [kkkkhhh, kkkkhhh]
rooms: [kitchen, hall]
doors: [[kitchen, hall]]
furniture:
  - {class: fridge, at: [0, 0], is: closable}
  - {class: cabinet, at: [3, 0], is: closable}
  - {class: table, at: [6, 1]}
objects:
  - {class: apple, in: fridge}
  - {class: plate, in: cabinet}
goal: ["on(apple, table)", "on(plate, table)"]
starts: [[1, 1], [5, 0]]
