"""One episode, told from its trace."""

from collections.abc import Iterator
from typing import Any, cast

from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from pce.cli.terminal import console, text
from pce.envs.errors import counted
from pce.envs.render.roles import ShownRole, load_words, role_words
from pce.envs.state import NONE
from pce.episodes.trace import Trace
from pce.viewer.notes import branches, leaves

_COLOURS = ("blue", "yellow", "green", "magenta", "cyan", "red")
_MOST_LINES = 60
_MOST_CLAIMS = 3
_LIKELY = 0.5  # the chance from which a guess at the goal is told
_DEEDS = ("Grab", "Put", "PutIn", "TurnOn", "Sit")


def tell(trace: Trace) -> None:
    """Print the goal, what each agent assumed, did and said, one decision, and the result."""
    out, row = console(), trace.row
    members = [f"{p} ({c})" for p, c in zip(row["team"], row["comm"], strict=True)]
    out.print(text(f"{row['scenario']}, seed {row['seed']}: {', '.join(members)}", "bold"))
    out.print(text(f"Goal: {', '.join(trace.names['goal'])}"))
    for agent, role in enumerate(trace.roles):
        out.print(
            text(f"Agent {agent}: {role_words(cast(ShownRole, role), len(trace.names['goal']))}.")
        )
    out.print()

    events = list(_events(trace))
    table = Table(box=None, pad_edge=False)
    table.add_column("Step", justify="right")
    for heading in ("Agent", "", ""):
        table.add_column(heading)
    half = _MOST_LINES // 2
    for number, (step, agent, verb, what) in enumerate(events):
        if number < half or number >= len(events) - half:
            table.add_row(str(step), text(agent, _COLOURS[agent]), text(verb, "dim"), text(what))
        elif number == half:
            table.add_row("", "", "...", f"{len(events) - _MOST_LINES} more lines")
    out.print(table)

    trees = [
        (step, agent, note["tree"])
        for step, record in enumerate(trace.steps)
        for agent, turn in enumerate(record["turns"])
        for note in turn.get("notes", ())
        if _is_tree(note.get("tree"))
    ]
    if trees:
        step, agent, tree = max(trees, key=lambda entry: len(leaves(entry[2])))
        out.print(text(""), text(f"How agent {agent} decided in step {step}", "bold"), sep="\n")
        out.print(text("L likelihood, G gain, C cost, U utility", "dim"))
        out.print(_drawn(tree, ""))
    out.print(text(""), text(_outcome(row), "bold"), sep="\n")
    for agent, share in enumerate(row["agents"]):
        if share["llm_calls"] or share["fallbacks"]:
            out.print(text(f"Agent {agent}: {_model_use(share)}"))
        if share["counts"].get("forfeits"):
            out.print(text(f"Agent {agent} gave up in step {len(trace.steps)}."))
        for key in share["counts"]:
            if (name := key.removeprefix("not_finite.")) != key:
                out.print(text(f"Agent {agent}'s figure {name!r} is no finite number."))


def _events(trace: Trace) -> Iterator[tuple[int, int, str, str]]:
    objects, guessed = trace.names["object"], set[tuple[int, str, int]]()
    state = {name: values for name, values in trace.start.items() if name in ("grip", "place")}
    for step, record in enumerate(trace.steps):
        said = {m["sender"]: m for m in record["messages"] if "round" not in m}
        for message in (m for m in record["messages"] if "round" in m):
            yield step, message["sender"], "says", _gist(message)
        before, state = state, {name: list(values) for name, values in state.items()}
        for name, values in state.items():
            for index, value in record["changes"].get(name, ()):
                values[index] = value
        done = [turn["action"] for turn in record["turns"] if "failure" not in turn]
        put_down = [deed["object"]["object"] for deed in done if deed["type"] in ("Put", "PutIn")]
        for agent, turn in enumerate(record["turns"]):
            subgoal, action = turn.get("subgoal"), turn["action"]
            for kind, place, chance in turn.get("knows", {}).get("guess", ()):
                if chance >= _LIKELY and (agent, kind, place) not in guessed:
                    guessed.add((agent, kind, place))
                    where = "somewhere" if place == NONE else trace.names["place"][place]
                    yield step, agent, "guesses", f"the goal wants {kind} {where} ({chance:.0%})"
            held, holds = (load_words(objects, arrays, agent) for arrays in (before, state))
            if subgoal:
                trees = [n["tree"] for n in turn.get("notes", ()) if _is_tree(n.get("tree"))]
                if trees and (assumed := [a for a, true in _chosen(trees[-1]) or () if true]):
                    yield step, agent, "assumes", ", and ".join(assumed)
                if action["type"] not in _DEEDS:
                    yield step, agent, "will", subgoal["text"]
            if agent in said:
                yield step, agent, "says", _gist(said[agent])
            if "failure" in turn:
                yield step, agent, "fails to", f"{action['text']}: {turn['failure']}"
            elif action["type"] in _DEEDS and not (holds and action["type"] == "Grab"):
                yield step, agent, "does", action["text"]
            if holds and holds != held:
                verb, what = holds.split(" ", 1)
                yield step, agent, verb, what
            elif held and not holds and (load := before["grip"][agent]) not in put_down:
                yield step, agent, "lets go", f"of {objects[load]}"


def _gist(message: dict[str, Any]) -> str:
    claims = [claim["text"] for claim in message["claims"]]
    remarks = []
    if len(claims) > _MOST_CLAIMS:
        remarks.append(f"and {len(claims) - _MOST_CLAIMS} more")
    if message["held_back"]:
        remarks.append(f"{len(message['held_back'])} held back")
    if message["missed"]:
        remarks.append(f"missed by agent {', '.join(map(str, message['missed']))}")
    gist = f'"{"; ".join(claims[:_MOST_CLAIMS])}"'
    return f"{gist} ({', '.join(remarks)})" if remarks else gist


def _is_tree(node: object) -> bool:
    """A plug-in may note anything under any name."""
    if not isinstance(node, dict):
        return False
    if "assumption" in node:
        return _is_tree(node.get("true")) and _is_tree(node.get("false"))
    return {"do", "chosen"} <= node.keys() and all(
        isinstance(node.get(k), int | float) for k in "LGCU"
    )


def _chosen(node: dict[str, Any]) -> list[tuple[str, bool]] | None:
    """The assumptions on the way to the chosen leaf."""
    if "assumption" not in node:
        return [] if node["chosen"] else None
    for answer, child in branches(node):
        if (rest := _chosen(child)) is not None:
            return [(node["assumption"], answer == "yes"), *rest]
    return None


def _drawn(node: dict[str, Any], answer: str) -> Tree:
    if "assumption" in node:
        tree = Tree(text(f"{answer}{node['assumption']}?"))
        tree.children = [_drawn(child, f"{word}: ") for word, child in branches(node)]
        return tree
    scores = "  ".join(f"{letter} {node[letter]:.2f}" for letter in "LGC") + f"  U {node['U']:+.3f}"
    style, mark = ("bold", "  <- chosen") if node["chosen"] else ("", "")
    return Tree(
        Text("\n").join([text(answer + node["do"], style), text(scores + mark, style or "dim")])
    )


def _model_use(share: dict[str, Any]) -> str:
    counts, fallbacks = share["counts"], share["fallbacks"]
    use = (
        f"{counted(share['llm_calls'], 'call')}, "
        f"{share['prompt_tokens']:,} prompt and {share['completion_tokens']:,} completion tokens"
    )
    if share["money"] is not None:
        use += f", money {share['money']:.4f}"
    if decisions := counts.get("decisions"):
        use += (
            f"; {fallbacks} of {decisions} decisions ({fallbacks / decisions:.0%}) were fallbacks"
        )
    kinds = [
        f"{n} {name.removeprefix('fallbacks.').replace('_', ' ')}"
        for name, n in counts.items()
        if name.startswith("fallbacks.")
    ]
    return f"{use}: {', '.join(kinds)}." if kinds else f"{use}."


def _outcome(row: dict[str, Any]) -> str:
    ending = "Solved in" if row["success"] else f"Not solved: {row['progress']:.0%} done after"
    messages = counted(row["messages"], "message")
    ceiling = " A ceiling: the team was handed more than it could see." if row["ceiling"] else ""
    return f"{ending} {row['steps']} steps, with {messages}.{ceiling}"
