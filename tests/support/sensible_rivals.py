"""The stand-in's answers to REVECA, CaPo, CoTS and Organized Teams."""

import re
from zlib import crc32

from sensible_full import SENTENCE, options_in, rate

SIGNS = {
    "stages": '"stages":[',
    "opinion": '"suggestions":""',
    "rating": '"rating":N',
    "marks": '"division":N',
    "talk": "This is the talk phase",
    "grade": "How relevant to this goal",
    "check": '"visited":true or false',
    "entry": "Relevance runs from strong",
    "choice": '{"reasoning":"","choice":""}',
}
STAGE = "agent 0 searches the rooms that are nearest to it, and agent 1 fetches what it has seen."


def stage_of(request):
    first = request["messages"][0]["content"]
    return next((stage for stage, sign in SIGNS.items() if sign in first), None)


def answer(stage, prompt):
    """Its verdicts vary with the prompt, so that plans are revised and some ratings are low."""
    dice, long, short = crc32(prompt.encode()) % 12, SENTENCE * 12, SENTENCE * 5
    match stage:
        case "stages":
            return {"reasoning": long, "stages": [f"Way {dice}: {STAGE}", STAGE, STAGE]}
        case "opinion":
            return {"reasoning": short, "suggestions": SENTENCE * 2, "agree": dice > 2}
        case "rating":
            return {"reasoning": short, "rating": 2 if dice < 3 else 4}
        case "marks":
            marks = {"distance": 2 + dice % 4, "division": 3 + dice % 2}
            return {"reasoning": short, **marks, "comment": SENTENCE * 2}
        case "talk":
            here = re.search(r"You are in \S+ \d+", prompt)[0].replace("You are", "I am")
            return {"reasoning": short, "messages": [{"to": "everyone", "text": here}] * (dice < 3)}
        case "grade":
            named = re.search("to pick up|that the goal names", prompt.split("?")[0])
            usual = re.search(r"class (kitchen|fridge|cabinet|living)", prompt)
            return {
                "reasoning": short,
                "grade": "strong" if named else "medium" if usual else "low",
            }
        case "check":
            return {"reasoning": short, "visited": dice < 6}
        case "entry":
            return {"reasoning": long, "choice": next(iter(options_in(prompt)))}
    options = options_in(prompt)
    return {"reasoning": long, "choice": max(options, key=lambda n: rate(n, options[n], prompt))}
