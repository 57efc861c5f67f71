# Rooms as a list, classes of our own, a carrier, and goals of all five kinds.
#   pce run --scenario examples/workshop.yaml
version: 1
name: workshop
task: closing time

rooms:
  - {class: workshop, size: [8, 6]}
  - {class: store, size: [4, 6]}  # without `at`, to the right of the room before
  - {class: office, at: [0, 6], size: [6, 4]}
  - {class: café, size: [6, 4]}
doors:
  - [workshop, store]
  - [workshop, office]
  - [office, café]
  - [store, café]

furniture:
  - {class: workbench, room: workshop}
  - {class: tool chest, room: workshop, is: closable}
  - {class: locker, id: 21, room: store, is: closable}
  - {class: locker, id: 22, room: store, is: [closable, open]}
  - {class: rack, room: store}
  - {class: desk, room: office, is: [surface, closable]}
  - {class: counter, room: café}
  - {class: kettle, room: café, is: switch}
  - {class: stool, room: café, is: seat}

objects:
  - {class: crate, on: store, carrier: true}
  - {class: chisel, on: workbench}
  - {class: chisel, in: locker 21}
  - {class: chisel, on: desk}
  - {class: mug, on: workbench}
  - {class: mug, in: locker 22}
  - {class: keys, in: desk}
  - {class: glue, on: rack, count: 3}

goal:
  - inside(chisel, tool chest) x3
  - on(mug, counter) x2
  - turned_on(kettle)
  - holds(agent 0, keys)
  - sitting(agent 1, stool)
starts: [workshop, [10, 8]]
known: [[], [keys]]  # agent 1 is told where the keys are
max_steps: 200
miss_rate: 0.1
