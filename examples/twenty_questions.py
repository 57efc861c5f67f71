"""Twenty questions: find an animal with a fixed list of questions, looking three ahead.

python examples/twenty_questions.py penguin
"""

import sys

from pce import uot

TRAITS = {
    "Is it a mammal?": "bat cat cow dog dolphin horse lion whale",
    "Is it a bird?": "chicken duck eagle penguin",
    "Can it fly?": "bat bee duck eagle",
    "Does it live in or on water?": "dolphin duck frog penguin salmon shark whale",
    "Do people keep it?": "bee cat chicken cow dog duck horse salmon",
    "Does it hunt?": "bat cat dog dolphin eagle frog lion penguin salmon shark",
    "Can it weigh more than a person?": "cow dolphin horse lion shark whale",
    "Does it have horns?": "cow",
    "Does it bark?": "dog",
}
QUESTIONS = [uot.Question(text, animals.split()) for text, animals in TRAITS.items()]
ANIMALS = sorted({animal for question in QUESTIONS for animal in question.yes})


def play(secret):
    left = ANIMALS
    while question := uot.best_question(left, QUESTIONS):
        answer = secret in question.yes
        print(f"{question} {'Yes' if answer else 'No'}.")
        left = uot.narrow(left, question, answer)
    print(f"It is the {' or the '.join(left)}.")


if __name__ == "__main__":
    secret = sys.argv[1] if sys.argv[1:] else "penguin"
    if secret not in ANIMALS:
        sys.exit(f"Choose from: {', '.join(ANIMALS)}.")
    play(secret)
