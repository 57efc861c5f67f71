version: 1
name: corpus-house
plan: |
  kkkkkkllllll
  kkkkkkllllll
  kkkkkkllllll
  kkkkkkllllll
  ..aaaabbbbbb
  ..aaaabbbbbb
  ..aaaabbbbbb
rooms:
  - {class: kitchen, id: 1, letter: k}
  - {class: livingroom, id: 2, letter: l}
  - {class: bedroom, id: 3, letter: b}
  - {class: bathroom, id: 4, letter: a}
doors: [[kitchen, livingroom], [livingroom, bedroom], [bedroom, bathroom]]
furniture:
  - {class: fridge, id: 10, room: kitchen, is: closable}
  - {class: kitchencabinet, id: 11, room: kitchen, is: closable}
  - {class: kitchencabinet, id: 12, room: kitchen, is: closable}
  - {class: dishwasher, id: 13, room: kitchen, is: closable}
  - {class: microwave, id: 14, room: kitchen, is: closable}
  - {class: stove, id: 15, room: kitchen, is: closable}
  - {class: kitchencounter, id: 16, room: kitchen}
  - {class: kitchentable, id: 17, room: kitchen}
  - {class: coffeetable, id: 20, room: livingroom}
  - {class: sofa, id: 21, room: livingroom}
  - {class: cabinet, id: 22, room: livingroom, is: closable}
  - {class: bookshelf, id: 23, room: livingroom}
  - {class: bed, id: 30, room: bedroom}
  - {class: nightstand, id: 31, room: bedroom}
  - {class: cabinet, id: 32, room: bedroom, is: closable}
  - {class: desk, id: 33, room: bedroom}
  - {class: bookshelf, id: 34, room: bedroom}
  - {class: bathroomcabinet, id: 35, room: bathroom, is: closable}
objects:
  - {class: plate, id: 41, in: 11}
  - {class: plate, id: 42, in: 13}
  - {class: plate, id: 43, in: 22}
  - {class: cutleryfork, id: 44, in: 12}
  - {class: cutleryfork, id: 45, on: 16}
  - {class: wineglass, id: 46, in: 32}
  - {class: wineglass, id: 47, on: 20}
  - {class: apple, id: 48, on: 33}
  - {class: apple, id: 49, in: 22}
  - {class: cupcake, id: 50, in: 14}
  - {class: pudding, id: 51, in: 10}
  - {class: juice, id: 52, in: 10}
  - {class: mug, id: 53, on: 31}
  - {class: remotecontrol, id: 54, on: 21}
  - {class: book, id: 55, on: 34}
  - {class: cellphone, id: 56, on: 30}
goal:
  - on(plate, kitchentable) x2
  - on(cutleryfork, kitchentable) x2
  - on(wineglass, kitchentable)
  - inside(apple, fridge) x2
  - on(cupcake, coffeetable)
  - on(pudding, coffeetable)
  - on(juice, coffeetable)
starts: [kitchen, bedroom]
