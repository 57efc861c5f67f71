# A resident and a visiting robot need each other to move a trunk and to fetch the tea things.
#   pce run --scenario examples/moving.yaml --team greedy,greedy
version: 2
name: moving

rooms: [kitchen, hall, livingroom, bedroom]
doors:
  - [kitchen, hall]
  - [hall, livingroom]
  - [hall, bedroom]
furniture:
  - {class: fridge, room: kitchen, is: closable}
  - {class: kitchentable, room: kitchen}
  - {class: coffeetable, room: livingroom}
  - {class: closet, room: bedroom, is: closable}
objects:
  - {class: juice, in: fridge}
  - {class: cupcake, on: kitchentable, count: 2}
  - {class: plate, on: kitchentable, count: 2}
  - {class: trunk, on: bedroom, heavy: true}  # it takes two to lift

briefing: [house, rooms]  # agent 1 has to find the furniture for itself
abilities:
  - {hands: 1}
  - {opens: false, pace: 2}

goal:
  - on(trunk, livingroom)
  - on(juice, coffeetable) for agent 0  # agent 1 is not told
  - on(cupcake, coffeetable) x2 for agent 0
family:  # what agent 1 takes the rest of the goal to be
  tasks:
    - {name: tea, classes: [juice, cupcake], on: coffeetable}
    - {name: dishes, classes: [plate], on: coffeetable}
  objects: [2, 3]
