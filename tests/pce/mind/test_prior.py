import json
import unicodedata

import pytest

from pce.envs.errors import InputError
from pce.envs.formats import scenario_from_data
from pce.envs.scenario import Briefing
from pce.envs.settings import Channel
from pce.mind.prior import prior_for, read_prior


@pytest.mark.parametrize("house_form", ["NFC", "NFD"])
@pytest.mark.parametrize("prior_form", ["NFC", "NFD"])
def test_accents_match_however_they_are_encoded(tmp_path, house_form, prior_form):
    tea, shelf = (unicodedata.normalize(house_form, name) for name in ("thé", "étagère"))
    furniture = [{"class": name, "room": "hall"} for name in ("table", shelf)]
    things = {"furniture": furniture, "objects": [{"class": tea, "on": "table"}]}
    scenario = scenario_from_data(
        {"version": 1, "verbatim": True, "rooms": ["hall"], "goal": f"on({tea}, hall)", **things}
    )
    house = scenario.house
    briefing = Briefing(0, 1, house, scenario.objects, scenario.goal, (), 9, 0, Channel())
    text = unicodedata.normalize(prior_form, "Version: 1\nClasses: {Thé: {étagère: 1}}")
    (path := tmp_path / "prior.yaml").write_text(text, "utf-8")
    assert prior_for(briefing, str(path))[0, house.on(house.furniture[1]).index] > 0.98


def test_a_class_under_two_spellings_is_refused(tmp_path):
    classes = {"cup": {"sink": 1}, "Cup ": {"table": 1}}
    (path := tmp_path / "prior.json").write_text(json.dumps({"version": 1, "classes": classes}))
    with pytest.raises(InputError, match="classes: the name 'cup' is given twice"):
        read_prior(str(path))
