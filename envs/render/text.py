"""A world as text, and the facts that text and pictures both show. Viewers see the truth."""

import re

from pce.envs.actions import Move
from pce.envs.house import MAX_AGENTS, OUTSIDE
from pce.envs.render.geometry import layout_of
from pce.envs.render.roles import load_words, role_words, roles_of
from pce.envs.world import World

#: Signs in the text, from the one that gives way to all others to the one that gives way to none.
SIGNS = {
    ".": "floor",
    "=": "furniture",
    "u": "open",
    "#": "closed",
    "b": "carrier",
    "?": "hidden goal object",
    "*": "goal object",
    "T": "target",
    "H": "heavy object",
}


def headline(world: World) -> str:
    end = "  solved" if world.success else "  out of time" if world.over else ""
    return f"step {world.state.step}/{world.max_steps}  progress {world.progress:.0%}{end}"


def goal_lines(world: World) -> list[str]:
    scenario = world.scenario
    return [f"{world.state.met(scenario, p)}/{p.count} {p}" for p in scenario.goal]


def role_lines(world: World) -> list[str]:
    return [role_words(role, len(world.scenario.goal)) for role in roles_of(world)]


def agent_lines(world: World, agent: int) -> tuple[str, str, str]:
    """What an agent did, holds and said in the last step; empty where there is nothing to tell."""
    seen, action = world.observations[agent], world.actions[agent]
    dispatch = next((d for d in world.dispatches if d.sender == agent), None)
    sent = dispatch.message if dispatch else None
    missed = ", ".join(map(str, dispatch.missed if dispatch else ()))
    says = f"says (missed by agent {missed})" if missed else "says"
    did = "walk" if isinstance(action, Move) else str(action)
    if seen.speaking or (sent is not None and world.channel.cost):
        did = "speak"
    did += f" (failed: {seen.failure})" if seen.failure else ""
    did += f", seated on {seen.me.seat}" if seen.me.seat else ""
    room = world.scenario.house.room_at(seen.me.cell)
    carried = ", ".join(map(str, seen.me.carried))
    state = {"grip": world.state.grip, "place": world.state.place}
    return (
        f"in {room}: {did}" if seen.step else f"in {room}",
        load_words(world.scenario.objects, state, agent) or (carried and f"holds {carried}"),
        f'{says} "{sent}"' if sent is not None and sent.claims else "",
    )


def as_text(world: World) -> str:
    """The floor plan, with doors as gaps in the walls, above the goal and the agents."""
    lines = [f"{world.scenario.name}  {headline(world)}", *_plan(world)]
    unused = "." if any(obj.heavy for obj in world.scenario.objects) else ".H"
    lines.append(
        "  ".join(f"{sign} {words}" for sign, words in SIGNS.items() if sign not in unused)
    )
    lines += goal_lines(world)
    lines += [f"agent {agent}: {words}" for agent, words in enumerate(role_lines(world))]
    for agent in range(world.team_size):
        lines.append(f"agent {agent} " + "; ".join(filter(None, agent_lines(world, agent))))
    # Names and free text come from files and models, and must not steer a terminal.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _plan(world: World) -> list[str]:
    house, state = world.scenario.house, world.state
    layout = layout_of(world.scenario)
    marks = [(target["cell"], "T") for target in layout["goal"]]
    for piece in house.furniture:
        marks.append((piece.cell, "#u"[state.open[piece.index]] if piece.closable else "="))
    for obj, index in zip(layout["object"], state.place, strict=True):
        if obj.get("heavy"):
            marks.append(
                (state.cell[index] if index < MAX_AGENTS else house.places[index].cell, "H")
            )
        elif obj["carrier"] or obj["needed"]:
            place = house.places[index]
            hidden = place.door and not state.open[place.door.index]
            marks.append((place.cell, "b" if obj["carrier"] else "?" if hidden else "*"))
    signs = dict(sorted(marks, key=lambda mark: list(SIGNS).index(mark[1])))

    # A cell is 2 characters wide, after 1 for a wall. Odd rows are cells, and even rows walls.
    canvas = [[" "] * (3 * house.width + 1) for _ in range(2 * house.height + 1)]
    for cell, index in enumerate(house.room_of):
        if index == OUTSIDE:
            continue
        x, y = house.xy(cell)
        row, column = 2 * y + 1, 3 * x + 1
        here = "".join(str(agent) for agent, at in enumerate(state.cell) if at == cell)
        canvas[row][column : column + 2] = (here + signs.get(cell, "" if here else ".") + " ")[:2]
        for dy in (-1, 1):
            if house.neighbour(cell, 0, dy) is None:
                canvas[row + dy][column - 1 : column + 3] = "+--+"
        for dx, side in ((-1, column - 1), (1, column + 2)):
            if house.neighbour(cell, dx, 0) is None:
                canvas[row - 1][side], canvas[row][side], canvas[row + 1][side] = "+|+"
    for room in house.rooms:
        x, y = house.xy(house.floor(room).cell)
        line, name = canvas[2 * y], str(room)
        start = max(3 * x + 2 - len(name) // 2, 0)
        for offset, letter in enumerate(name[: len(line) - start]):
            if line[start + offset] == " ":
                line[start + offset] = letter
    # A post that no wall runs sideways from is part of an upright wall.
    drawn = [re.sub(r"(?<!-)\+(?!-)", "|", "".join(line).rstrip()) for line in canvas]
    # A row of walls with only uprights in it adds height, and tells nothing.
    return [line for row, line in enumerate(drawn) if row % 2 or line.strip("| ")]
