"""One builder for every prompt about a decision."""

from string import Template

from pce.envs.errors import InputError, suggest
from pce.facts import goal
from pce.mind import Mind
from pce.prompts.menu import Menu, listing
from pce.prompts.templates import templates
from pce.settings import LlmSettings

_KEY = 0.5  # the relevance from which a fact is repeated for the later stages


class Builder:
    def __init__(self, settings: LlmSettings) -> None:
        self._templates = templates(settings.prompts)

    def fill(self, template: str, **fields: object) -> str:
        """`template` is the name of a file, or else a template's own text."""
        named = template.endswith(".txt") and "$" not in template
        if named and template not in self._templates:
            raise InputError(f"{template}: no such template. {suggest(template, self._templates)}")
        try:
            return (self._templates[template] if named else Template(template)).substitute(fields)
        except KeyError as name:
            raise InputError(f"the template's field {name} was not given a value.") from None
        except ValueError:
            raise InputError(
                "a $ in the template stands before no field. Write $$ for a dollar sign."
            ) from None

    def build(self, template: str, mind: Mind, options: Menu, **fields: object) -> str:
        briefing = mind.briefing
        common = {
            "agent": briefing.agent,
            "rules": self.fill("rules.txt", agent=briefing.agent, team_size=briefing.team_size),
            "goal": goal(mind),
            "facts": "\n".join(map(str, mind.facts())),
            "key_facts": "\n".join(fact.text for fact in mind.facts() if fact.relevance >= _KEY),
            "options": listing(mind, options),
        }
        return self.fill(template, **common | fields)
