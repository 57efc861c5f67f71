"""A diagnosis with unequal priors: common faults are told apart first. The figures are made up.

python examples/diagnosis.py
"""

from pce import uot

#: Why a car does not start.
PRIOR = {
    "flat battery": 0.50,
    "empty tank": 0.20,
    "worn starter": 0.12,
    "loose cable": 0.08,
    "fuel pump": 0.05,
    "spark plugs": 0.03,
    "immobiliser": 0.02,
}
CHECKS = [
    uot.Question("Does the engine turn over?", ["empty tank", "fuel pump", "spark plugs"]),
    uot.Question("Is the battery below 12 V?", ["flat battery"]),
    uot.Question("Are the headlights dim?", ["flat battery", "loose cable"]),
    uot.Question("Is the fuel gauge at zero?", ["empty tank"]),
    uot.Question("Does it click?", ["flat battery", "loose cable", "worn starter"]),
    uot.Question("Is there a smell of fuel?", ["spark plugs"]),
]


def checks_for(fault, prior):
    """The checks that are made when `fault` is the truth."""
    left, made = prior, []
    while check := uot.best_question(left, CHECKS):
        made.append(check)
        left = uot.narrow(left, check, fault in check.yes)
    assert list(left) == [fault]
    return made


if __name__ == "__main__":
    for fault in PRIOR:
        print(f"{fault}:", *checks_for(fault, PRIOR))
    for name, prior in (("the priors", PRIOR), ("equal weights", list(PRIOR))):
        mean = sum(chance * len(checks_for(fault, prior)) for fault, chance in PRIOR.items())
        print(f"Expected checks, choosing by {name}: {mean:.2f}")
