"""The stand-in's answers to the full prompts, at about the length that a strong model writes."""

import re

MENU = "Options, each with its exact name"
SENTENCE = "I weigh the whole route, and what my partner does meanwhile. "  # 11 words


def options_in(prompt):
    """What is said of each option, by name."""
    listing = prompt.split(MENU)[1].split("\n\n")[0]
    options = re.findall(r"^(?:-|\d+\.) (.+?): (.*)$", listing, re.MULTILINE)
    return {name: text if text.endswith(".") else f"{text}; 1%" for name, text in options}


def rate(name, account, prompt):
    """Worth for each step."""
    if name == "wait" or name == "say" or name.startswith("ask"):
        return 1e-6 if name == "wait" else 0
    if name == "tell news":
        finds = "You have no hands" in prompt or "You started out knowing where every" in prompt
        return 5 * bool(
            re.search("we need|help me lift|please " + "| is (in|on) " * finds, account)
        )
    if re.search("this is to (open|meet|follow|lift|do what)", account):
        worth = 2
    elif name.startswith("put"):
        worth = 0.4 if "space unused" in account else 2
    elif name.startswith("search"):
        worth = sum(map(int, re.findall(r"(\d+)%", account))) / 100 + 0.001
        worth /= 5 if "space for 0" in prompt else 1
    else:
        worth = 1
    worth *= 0.1 if "may choose this too" in account or "a guess, as" in account else 1
    return worth / max(int(account.split()[0]), 1)


def answer(stage, prompt):
    rates = {name: rate(name, account, prompt) for name, account in options_in(prompt).items()}
    best, *others = ranked = sorted(rates, key=lambda name: -rates[name])
    if named := re.search(r"Best: (.+?)\.", prompt):
        best = named[1]
    second = next((name for name in ranked if name != best and rates[name]), best)
    then = next((name for name in ranked if not name.startswith(("tell", "say", "ask"))), best)
    reasoning = f"{SENTENCE * 13}Best: {best}. Then: {then}."
    split = {"assumption": f"it is worth going to {best}", "if_true": best, "if_false": second}
    match stage:
        case "planner":
            close = [name for name in others if rates[name] > rates[best] / 3][:2]
            return {"reasoning": reasoning, "candidates": [best, *close, then]} | (
                {"then": then} if '"then"' in prompt else {}
            )
        case "reason":
            return reasoning
        case "draft":
            return re.search(r"You are in \S+ \d+", prompt)[0].replace("You are", "I am")
        case "choice" | "chooser":
            return {"choice": best}
        case "quick":
            confidence = round(100 * rates[best] / (rates[best] + rates[second] or 1))
            return split | {"confidence": max(confidence, 50), "think_more": False}
        case "composer":
            return {"tree": split}
        case "grades":
            names = re.findall(r'^\d+\. If .*: ([^"\n]+)', prompt.split("tree:")[1], re.MULTILINE)
            gains = [5 if name.strip() == best else 2 for name in names]
            return {"scores": [{"likelihood": 3, "gain": gain, "cost": 2} for gain in gains]}
    case = {"likelihood": 50, "steps_lost": [ranked.index(name) for name in rates]}
    cases = len(re.findall(r"^Case \d+: ", prompt, re.MULTILINE))
    return {"comparison": SENTENCE * 7, "cases": [case] * cases}
