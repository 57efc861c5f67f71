# The PCE paper's user study: a partner who speaks selectively, never, or before every action.
# The texts and the questions are pce's own. Before people take part, copy this file and put in
# the consent text that your ethics board has approved.
version: 1
title: Working with a household helper
consent: |
  In this study you do household tasks in a simple game, together with a computer partner, and then
  say what you thought of it. There is a practice round, and then there are three rounds.

  We store your moves, your messages, your answers, how long you took over each, and the participant
  id in your link, if it has one. Please do not type your name or anything else that is personal.

  Taking part is voluntary. You can leave at any time, and ask the researcher to delete your data.
instructions: |
  You and a partner have to find a few things in a house, and bring them to one place. Try to finish
  together in as few steps as you can. Time does not count: the game waits while you think.

  You see only the room that you are in, and you have to open a cupboard to see what is inside.
  Click on the map or on the list beside it. You can carry two things at once.

  You can write to your partner. A message takes one step, as a move does.

  Each round has a new house and a different partner.
debrief: |
  The three partners chose their moves in the same way, and differed in when they spoke.

suite: unknown
team: [human, pce]
practice: {comm: confident}
conditions:
  selective: {comm: policy}
  never: {comm: silent}
  every action: {comm: narrate}
baseline: selective

questions:
  - {name: appropriateness, text: My partner spoke at the right moments and said the right amount.}
  - {name: usefulness, text: What my partner did and said was useful to me.}
  - {name: efficiency, text: We got the task done without wasted effort.}
  - {name: trust, text: I could rely on my partner.}
  - {name: comments, kind: text, text: Is there anything else that you noticed about this partner?}

id_parameter: participant
participants: 12
