"""Short episodes as text, one for each part of pce that has a behaviour version.

They use only offered names, and hold events and coarsely rounded numbers, so that neither a
rearrangement of the code nor the last digits of a float change them.
"""

import hashlib
from itertools import groupby
from random import Random

import participants
import sensible
from server import Server, prompt_of

import pce
from pce import envs

QUICK = {"mcts.simulations": 60, "voi.worlds": 32, "rules.max_steps": 60}
EPISODES = [("household", 0), ("evening", 1), ("noisy", 2), ("transport", 3)]
CHANNELS = [
    {},
    {"channel.cost": 2, "channel.delay": 3, "channel.loss": 0.3, "channel.max_chars": 40},
    {"channel.cost": 0, "channel.range": "room"},
]


def digest(*values):
    return hashlib.sha256(repr(values).encode()).hexdigest()[:8]


def rounded(number, digits=2):
    """The nudge keeps a number like 0.125 from falling either way."""
    return f"{number + 1.234e-7:.{digits}f}"


def words(things):
    return ", ".join(sorted(map(str, things)))


def suite(name):
    for seed in range(4):
        scenario = envs.SUITES[name].scenario(seed)
        house = scenario.house
        pieces = [(str(f), f.cell, f.closable, f.switch, f.seat) for f in house.furniture]
        walks = [
            house.distance(piece.cell, room) for piece in house.furniture for room in house.rooms
        ]
        objects = [f"{o} {p}" for o, p in zip(scenario.objects, scenario.places, strict=True)]
        start = [*map(str, scenario.starts), *map(words, scenario.known)]
        start += words(scenario.opened), words(scenario.switched_on)
        yield f"seed {seed}: {words(scenario.goal)}"
        yield f"  {scenario.measure} in {scenario.max_steps}, miss rate {scenario.miss_rate}"
        yield f"  house {digest(pieces, [*map(int, walks)])}, objects {digest(objects)}"
        yield f"  start {digest(start)}"


def rules(name):
    """Three agents without a mind go from piece to piece, and try things, possible or not."""
    for seed, channel in enumerate(CHANNELS):
        scenario, dice = envs.SUITES[name].scenario(seed), Random(seed)
        world = envs.World(scenario, 3, seed=seed, settings=channel)
        house, log = scenario.house, []
        baskets = [p for o, p in zip(scenario.objects, scenario.places, strict=True) if o.carrier]
        for step in range(300):
            if step % 30 == 0:
                place = pick(dice, baskets if baskets and step == 0 else house.places[-20:])
            turns = [fumble(dice, house, seen, place) for seen in world.observations]
            for seen in world.step(turns):
                me, view = seen.me, seen.view
                log += [me.cell, words(me.hands), words(me.packed), str(me.seat), seen.looked]
                log += [
                    words(f"{o} {p}" for o, p in view.objects),
                    words(view.open),
                    words(view.on),
                ]
                log += [[body.agent for body in seen.partners], bool(seen.failure), seen.speaking]
                log += [(heard.sender, heard.step, str(heard.message)) for heard in seen.messages]
            if step % 100 == 99:
                yield f"seed {seed}, step {step}: {digest(log)}, progress {rounded(world.progress)}"
    if baskets:
        yield from packing(scenario)


def packing(scenario):
    """Fumbling seldom fills a carrier, so one agent fetches one and tries to pack six things."""
    world, house = envs.World(scenario, 1, settings={"rules.max_steps": 999}), scenario.house
    lying = [(o, p) for o, p in zip(scenario.objects, scenario.places, strict=True) if not p.door]
    basket = next(pair for pair in lying if pair[0].carrier)
    for obj, place in [basket, *[pair for pair in lying if not pair[0].carrier][:6]]:
        while house.distance(cell := world.observations[0].me.cell, place):
            world.step([envs.Turn(envs.Move(*house.heading(cell, place)))])
        for action in envs.Grab(obj), envs.PutIn(obj, basket[0]):
            me = world.step([envs.Turn(action)])[0].me
        yield f"after {obj}: holds {words(me.hands)}; packed {words(me.packed) or 'nothing'}"


def pick(dice, things):
    return things[int(dice.random() * len(things))]  # only random() is the same in every Python


def fumble(dice, house, seen, place):
    if dice.random() < 0.1:
        claims = [envs.Searched(place, pick(dice, [0.5, 0.9, 1.0]), seen.step), envs.Text("hello")]
        return envs.Turn(message=envs.Message(claims))
    if house.distance(seen.me.cell, place) > 0 and dice.random() < 0.9:
        return envs.Turn(envs.Move(*house.heading(seen.me.cell, place)))
    piece, hands = place.furniture or house.furniture[0], seen.me.hands
    actions = [envs.Wait(), envs.Move(pick(dice, [-1, 1]), pick(dice, [-1, 0, 1]))]
    actions += [kind(piece) for kind in (envs.Open, envs.Open, envs.Close, envs.TurnOn, envs.Sit)]
    actions += [envs.Grab(obj) for obj, at in seen.view.objects if at == place or obj.carrier]
    actions += [kind(obj, place) for obj in hands for kind in (envs.Put, envs.PutIn)]
    actions += [envs.PutIn(obj, other) for obj in hands for other in hands if other.carrier] * 3
    return envs.Turn(pick(dice, actions))


def team(policy, strategy, settings=None, episodes=EPISODES):
    for name, seed in episodes:
        result = pce.run_episode(
            suite=name,
            seed=seed,
            team=[policy] * 2,
            comm=strategy,
            settings=QUICK | (settings or {}),
        )
        steps = result.trace.steps
        yield f"{name} {seed}: {result.steps} steps, progress {rounded(result.progress)}"
        yield f"  {result.messages} messages, {result.claims} claims, {result.false_claims} false"
        yield f"  {result.searches} searches, Brier score {rounded(result.brier)}"
        said = [[c["text"] for m in step["messages"] for c in m["claims"]] for step in steps]
        done = [[turn["action"]["text"] for turn in step["turns"]] for step in steps]
        yield f"  words {digest(said)}, actions {digest(done)}"
        for agent in range(2):
            subgoals = (step["turns"][agent].get("subgoal") for step in steps)
            for text, _ in groupby(subgoal["text"] for subgoal in subgoals if subgoal):
                yield f"  agent {agent}: {text}"


def person():
    """A stored journal is played again from its orders, so they must keep their meaning."""
    for name, seed in EPISODES[:2]:
        game = participants.game_of(envs.SUITES[name].scenario(seed), "human,greedy", seed=seed)
        for _, order in participants.orders_in(game):
            yield f"step {game.step}: {order}"
        yield f"{name} {seed}: {game.step} steps"


def strategy(policy, name):
    """Where talk is dear and where it is free, since some strategies hardly speak otherwise."""
    yield from team(policy, name, episodes=EPISODES[2:])
    yield from team(policy, name, {"ask.steps_per_bit": 3}, EPISODES[:1])
    yield from team(policy, name, {"channel.cost": 0}, EPISODES[1:2])


def with_model(policy, variants=({},), prompts="brief"):
    for variant in variants:
        with Server(sensible.answer) as server:
            model = {"llm.model": "scripted", "llm.base_url": server.url, "llm.cache": "off"}
            model["llm.prompts"] = prompts
            yield from team(
                policy, "policy", model | variant | {"rules.max_steps": 8}, EPISODES[:1]
            )
        yield f"  {len(server.requests)} prompts {digest(*map(prompt_of, server.requests))}"


def prompts():
    variants = {}, {"pce.reasoner": "grounded"}, {"pce.deliberation": "adaptive"}
    return with_model("pce", [*variants, {"pce.evaluator": False}])


def full_prompts():
    yield from with_model("pce", [{}, {"pce.scores": "grades"}], "full")
    yield from with_model("coela", prompts="full")


class _Teller(pce.Strategy):
    def speak(self, mind, planned_action):
        news = mind.untold()
        return envs.Message(news) if news and mind.observation.step % 5 == 0 else None


def _watched(describe, episodes):
    """An episode of a plain policy that is no built-in one, and `describe` at every tenth step."""
    lines = []

    class Watcher(pce.SubgoalPolicy):
        def choose(self, mind):
            return max(mind.options(), key=lambda o: float(rounded(mind.gain(o) / mind.cost(o), 6)))

        def act(self, mind):
            if mind.observation.step % 10 == 0 and mind.briefing.agent == 0:
                lines.append(f"step {mind.observation.step}: {describe(mind)}")
            return super().act(mind)

    return [*team(Watcher, _Teller, episodes=episodes), *lines]


def mind():
    def describe(mind):
        options = [(str(o), int(mind.cost(o)), rounded(mind.gain(o))) for o in mind.options()]
        return f"options {digest(options)}, untold {digest(words(mind.untold()))}"

    return _watched(describe, [*EPISODES, ("informed", 4)])


def search():
    return _watched(lambda mind: f"{rounded(pce.remaining_steps(mind), 1)} steps remain", EPISODES)


def in_words():
    settings = {"talk.speak": "words", "talk.reader": "rules", "rules.max_steps": 25}
    team = ["greedy", "greedy"]
    result = pce.run_episode(suite="visitor", team=team, comm="always", settings=settings)
    for step in result.trace.steps:
        read = [reading for turn in step["turns"] for reading in turn.get("read", ())]
        for message in (*step["messages"], *read):
            yield "; ".join(claim["text"] for claim in message["claims"])
