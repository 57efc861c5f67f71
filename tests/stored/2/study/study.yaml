version: 1
title: Stored
consent: This sample was made by scripted participants.
team: [human, greedy]
set: {rules.max_steps: 6}
practice: false
conditions:
  quiet: {comm: silent}
  talking: {comm: always}
questions:
  - {name: trust, text: I could rely on my partner., scale: 5}
  - {name: comments, kind: text, text: Anything else?}
id_parameter: pid
