"""What a plug-in builds on, and how it is found."""

from pce.policy.base import Context, Forfeit, Part, Policy, Strategy, SubgoalPolicy

__all__ = ["Context", "Forfeit", "Part", "Policy", "Strategy", "SubgoalPolicy"]
