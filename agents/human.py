"""The seat that `pce play` and `pce study` give to a person."""

from pce.person.orders import Steered


class Human(Steered):
    """A person in a browser, who picks the subgoals and says what they like. Use `pce play`."""
