version: 2
name: stored
rooms: [kitchen, hall]
doors:
  - [kitchen, hall]
furniture:
  - {class: fridge, room: kitchen, is: closable}
  - {class: table, room: hall}
objects:
  - {class: apple, in: fridge, count: 2}
  - {class: crate, on: kitchen, heavy: true}
goal:
  - on(apple, table) x2 for agents 0 and 2
  - on(crate, hall)
goals: private
family:
  tasks:
    - {name: fruit, classes: [apple, pear], on: table}
    - {name: tidying, classes: [apple], in: fridge}
  objects: [1, 3]
  classes: [1, 2]
briefing: [rooms, places]
abilities:
  - {hands: 1, opens: [fridge], miss_rate: 0.25}
  - {opens: false, pace: 2}
