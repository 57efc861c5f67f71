"""One builder for every prompt about a decision."""

import re
from collections.abc import Sequence
from string import Template

from pce.envs.errors import InputError, suggest
from pce.llm.usage import ample_tokens
from pce.mind import Mind
from pce.mind.facts import Fact, goal_text
from pce.policy import Context
from pce.prompts.fact_order import KEY, Draft, arranged, cut, cut_quotes, fitted, ranked, steady
from pce.prompts.full_menu import menu_section, room_for_words
from pce.prompts.menu import Menu, listing
from pce.prompts.purposes import purposes
from pce.prompts.roles import OPENING, roles_text
from pce.prompts.situation import HEADINGS, further_rules, goal_section, sections
from pce.prompts.templates import PREFIX, SECTIONS, is_brief, templates

# These go into the Composer's `$extras`, and are filled there, so that one limit holds for all.
_EXTRAS = ("composer_check.txt", "composer_facts.txt", "composer_say.txt")
# Each of these has a full twin with the same fields and the same form of reply.
_TWINS = ("coela_draft.txt", "coela_reason.txt", "coela_choice.txt", "chooser.txt", "quick.txt")
_WHOLE_MESSAGE = 600  # characters, so that no message of the usual channel is ever cut
_MENU_PERCENT = 50  # of `llm.prompt_tokens`, so that a large house leaves room for the facts


class Builder:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._templates = templates(context.settings.llm.prompts)
        self.brief = is_brief(context.settings.llm.prompts)

    def fill(self, template: str, /, **fields: object) -> str:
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

    def build(
        self,
        template: str,
        mind: Mind,
        options: Menu,
        own: dict[str, list[Fact]] | None = None,
        /,
        **fields: object,
    ) -> str:
        """A prompt within `llm.prompt_tokens`. A field may be a function of the facts kept.

        `own` holds sections that replace the usual ones of a full prompt.
        """
        if template in _EXTRAS:
            return self._templates[template].template
        if template in _TWINS and not self.brief:
            template = PREFIX + template
        used = self._templates.get(template, Template(template)).get_identifiers()
        if template.startswith(PREFIX) or {*used} & {*SECTIONS} - fields.keys():
            parts = sections(mind) | (own or {})
            draft = self._full_draft(template, mind, options, parts, fields)
            facts = [fact for part in parts.values() for fact in part]
        else:
            draft, facts = self._draft(template, mind, options, fields), mind.facts()
        whole, limit = draft(facts, None), self._context.settings.llm.prompt_tokens
        if ample_tokens(whole) <= limit:
            return whole
        shown = [fact for fact in facts if fact.text in whole]
        kept, width = fitted(draft, shown, limit)
        prompt = draft(kept, width)
        dropped = [cut_quotes(fact.text, width) for fact in ranked(shown) if fact not in kept]
        tokens = ample_tokens(prompt)
        self._context.note(
            prompt={
                "template": template if template in self._templates else None,
                "tokens": tokens,
                "dropped": dropped,
                "text_cut_to": None if prompt == draft(kept, None) else width,
                "over_limit": tokens > limit,
            }
        )
        self._context.count("dropped_facts", len(dropped))
        self._context.count("prompts_over_limit", int(tokens > limit))
        return prompt

    def _full_draft(
        self,
        template: str,
        mind: Mind,
        options: Menu,
        parts: dict[str, list[Fact]],
        given: dict[str, object],
    ) -> Draft:
        briefing, order = mind.briefing, self._context.settings.llm.order
        rules = self.fill("full_rules.txt", agent=briefing.agent, team_size=briefing.team_size)
        room = self._context.settings.llm.prompt_tokens * _MENU_PERCENT // 100
        goal, listed = goal_section(mind), menu_section(mind, options, room)
        common = {"agent": briefing.agent, "rules": f"{rules} {further_rules(mind)}", "goal": goal}
        common["max_chars"] = room_for_words(mind)

        def draft(facts: Sequence[Fact], width: int | None) -> str:
            kept, texts = set(facts), {}
            for name, part in parts.items():
                shown = [fact for fact in part if fact in kept]
                if name == "knowledge":
                    shown = steady(shown) if order == "edges" else arranged(shown, order)
                most = max(width, _WHOLE_MESSAGE) if width and name == "dialogue" else width
                texts[name] = cut_quotes(_lines([HEADINGS[name], *shown]), most) if shown else ""
            known = "\n\n".join(texts.values())
            fields: dict[str, object] = {**common, **texts, "situation": f"{goal}\n\n{known}"}
            fields |= dict.fromkeys(("facts", "key_facts"), known)
            fields |= dict.fromkeys(("menu", "options"), cut_quotes(listed, width)) | given
            for name in fields.keys() & {"reasoning", "leaves"}:
                fields[name] = (cut if name == "reasoning" else cut_quotes)(
                    str(fields[name]), width
                )
            if "extras" in fields:
                fields["extras"] = Template(str(fields["extras"])).safe_substitute(fields)
            # An empty section leaves no gap.
            return re.sub(r"\n{3,}", "\n\n", self.fill(template, **fields)).strip()

        return draft

    def _draft(self, template: str, mind: Mind, options: Menu, given: dict[str, object]) -> Draft:
        briefing, order = mind.briefing, self._context.settings.llm.order
        roles, opening = roles_text(mind), "rules.txt"
        if roles and self._templates[opening].template == templates(None)[opening].template:
            opening = OPENING
        rules = self.fill(opening, agent=briefing.agent, team_size=briefing.team_size)
        # A stage without the rules or the options still has to know who can do what, and why.
        used = self._templates.get(template, Template(template)).get_identifiers()
        context = [roles] if roles and "rules" not in used else []
        context += [] if "options" in used else purposes(mind, options.values())
        common = {
            "agent": briefing.agent,
            "rules": f"{rules} {roles}" if roles else rules,
            "goal": goal_text(mind, mind.remaining),
            "options": listing(mind, options),
            "facts": _lines,
        }

        def draft(facts: Sequence[Fact], width: int | None) -> str:
            facts = [fact._replace(text=cut_quotes(fact.text, width)) for fact in facts]
            key = _lines([*context, *arranged([f for f in facts if f.relevance >= KEY], order)])
            fields = common | {"key_facts": key} | given
            for name, value in fields.items():
                if callable(value):
                    fields[name] = value(arranged(facts, order))
                elif name in ("options", "leaves"):
                    fields[name] = cut_quotes(str(value), width)
                elif name == "reasoning":
                    fields[name] = cut(str(value), width)
            if "extras" in fields:
                fields["extras"] = Template(str(fields["extras"])).safe_substitute(fields)
            return self.fill(template, **fields)

        return draft


def _lines(facts: Sequence[Fact | str]) -> str:
    return "\n".join(map(str, facts))
