version: 1
name: stored
base: unknown
rooms: [2, 3]
objects_per_room: 5
tasks:
  - tea
  - {name: tidying, classes: [book, toy], in: cabinet}
goal_objects: 2
heavy: 1
abilities:
  - {hands: 1}
  - {opens: [fridge], pace: 2}
told: [0]
