"""A stand-in for a capable model. It reads the prompt's text, and nothing else of the episode."""

import re

import sensible_full
import sensible_rivals
from server import prompt_of

KITCHEN = ("fridge", "kitchencabinet", "dishwasher", "stove", "microwave")


def stage_of(request):
    first = request["messages"][0]["content"]
    for stage, sign in {
        "grades": "Grade agent",
        "composer": "into a decision tree",
        "evaluator": "Judge agent",
        "chooser": "Which choice should",
        "quick": "What should you do now?",
        "draft": "What should you tell",
        "choice": "reasoning choose?",
        "reason": "Think step by step",
        "planner": "What next?",
    }.items():
        if sign in first:
            return stage
    if "What should you do next?" in first:
        return "planner"
    raise AssertionError(f"an unknown prompt: {first}")


def options_in(prompt):
    """The steps of each option, by name."""
    listing = prompt.split("Options (steps):\n")[1]
    lines = [line.split(' "')[0] for line in listing.splitlines() if re.search(r"\(\d+\)", line)]
    entries = [entry for line in lines for entry in line.split(": ", 1)[-1].split(", ")]
    found = [re.fullmatch(r"(.+) \((\d+)\)", entry) for entry in entries]
    return {match[1]: int(match[2]) for match in found if match}


def is_urgent(news, prompt):
    """Whether a partner needs the news, because it knows less or this agent cannot carry."""
    finds = "You have no hands" in prompt or "You started out knowing where every" in prompt
    return re.search(r"we need|help me lift|please " + r"| is (in|on) " * finds, news)


def worth(name, prompt):
    held = re.search(r"you are in .*, with (.*)\.", prompt)
    load = 0 if not held or held[1] == "nothing" else len(held[1].split(", "))
    lacking = sum(map(int, re.findall(r"lacks (\d+)", prompt)))
    if re.search(rf"^To (open|meet|follow|lift|do what) .* {re.escape(name)}\b", prompt, re.M):
        return 2.0
    if name.startswith("put"):
        return 2.0 if load >= min(lacking, 2) else 0.4
    if name.startswith("search"):
        room = re.search(rf"^{re.escape(name.removeprefix('search in '))}:", prompt, re.MULTILINE)
        chance = 0.6 if room else 0.25 if any(kind in name for kind in KITCHEN) else 0.12
        # An agent that cannot open, or has only a guess at the goal, is offered rooms again.
        if "one goal" in prompt and f"You searched {name.removeprefix('search in ')}" in prompt:
            chance /= 20
        return chance / 5 if load >= 2 else chance
    news = re.search(r"^tell news .*", prompt, re.MULTILINE)
    if name == "tell news" and news and is_urgent(news[0], prompt):
        return 5.0
    if name in ("say", "tell news"):
        return 0.5 if "is done" in prompt.split("Options (steps):")[-1] else 0.0
    return 1.0


def ranked(prompt):
    steps = options_in(prompt)
    names = sorted(steps, key=lambda name: -worth(name, prompt) / max(steps[name], 1))
    # Of two agents who stand together, the second leaves the nearest job to the first.
    if "agent 1 in" in prompt and "Agent 0 is in" in prompt and names[0].startswith("search"):
        names[:2] = reversed(names[:2])
    return [name for name in names if worth(name, prompt) > 0] or names


def quoted_in(prompt):
    """The options that the reasoning names, in its order."""
    reasoning = re.search(r"^Reasoning: (.*)$", prompt, re.MULTILINE)[1]
    return [name for name in re.findall(r"'(.+?)'", reasoning) if name in options_in(prompt)]


def answer(request):
    prompt = prompt_of(request)
    if stage := sensible_rivals.stage_of(request):
        return sensible_rivals.answer(stage, request["messages"][0]["content"])
    if sensible_full.MENU in prompt:
        return sensible_full.answer(stage_of(request), request["messages"][0]["content"])
    match stage_of(request):
        case "planner" | "reason":
            return "I assume the best finds something: " + ", ".join(map(repr, ranked(prompt)[:3]))
        case "quick":
            steps, [best, *others] = options_in(prompt), ranked(prompt)
            second = [*others, best][0]
            rates = [worth(name, prompt) / max(steps[name], 1) for name in (best, second)]
            confidence = max(round(100 * rates[0] / (sum(rates) or 1)), 50)
            tree = {"assumption": "the best works", "if_true": best, "if_false": second}
            return tree | {"confidence": confidence, "think_more": False}
        case "draft":
            return re.search(r"you are in .*", prompt)[0].replace("you are", "I am")
        case "choice":
            return {"choice": quoted_in(prompt)[0]}
        case "chooser":
            return {"choice": re.search(r"^1\. If .*: ([^\"\n]+)", prompt, re.MULTILINE)[1].strip()}
        case "composer":
            best, *others = quoted_in(prompt) or ranked(prompt)
            tree = {"assumption": "the best works", "if_true": best, "if_false": [*others, best][0]}
            checked = '"check"' in prompt and best.startswith(("search", "grab"))
            return tree | ({"check": best} if checked else {}) | {"message": "hello"}
    leaves = re.findall(r"^\d+\. If (.*): ", prompt, re.MULTILINE)
    scale = 3 if "steps that it saves" in prompt else 1
    gains = [100 // scale, *[20 // scale] * len(leaves)]
    likelihoods = [10 if premise.startswith("not") else 90 for premise in leaves]
    return {
        "scores": [{"likelihood": c, "gain": g} for c, g in zip(likelihoods, gains, strict=False)]
    }
