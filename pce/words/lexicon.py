"""The words that the rule reader knows, each with a tag of one character for its part in a clause.

An underscore joins the words of a phrase.
"""

from itertools import pairwise
from typing import Any, NamedTuple

#: Other names for a class. Unlike the catalogue's, these are never merely similar things.
SYNONYMS = {
    "fridge": "refrigerator",
    "stove": "oven cooker",
    "sofa": "couch",
    "closet": "wardrobe",
    "tv": "television telly",
    "cabinet": "cupboard cab",
    "kitchencabinet": "kitchencupboard cupboard cab",
    "bathroomcabinet": "bathroomcupboard cupboard medicinecabinet",
    "kitchentable": "diningtable dinnertable",
    "kitchencounter": "countertop worktop kitchencountertop",
    "bathroomcounter": "countertop bathroomcountertop",
    "nightstand": "bedsidetable nighttable",
    "bookshelf": "bookcase",
    "washingmachine": "washer",
    "microwave": "microwaveoven micro",
    "livingroom": "lounge sittingroom",
    "bathroom": "restroom washroom",
    "hallway": "hall corridor",
    "office": "study",
    "remotecontrol": "remote tvremote",
    "cellphone": "mobile mobilephone",
    "breadslice": "bread",
    "dishwashingliquid": "dishsoap",
    "wallpictureframe": "pictureframe",
    "mug": "cup",
}
#: The last words of compounds, which can stand for the whole: a kitchentable is a table.
HEADS = (
    "table cabinet counter shelf rack glass fork knife bowl pan pot phone soap sponge shirt pants "
    "bottle shaker pepper cake"
)

_TAGGED = {
    "i": "i",
    "w": "we",
    "y": "you u",
    "b": "is are am be remains remain",
    "B": "was were",
    "h": "hides yielded yields revealed reveals houses have has contains contain containing holds "
    "got_only turned_out turned_up came_up ended_up wound_up showed_up shows showed "
    "is_stocked_with is_filled_with is_loaded_with is_home_to turned_out_to_hold "
    "turned_out_to_have hv contents_are contents_include includes",
    "H": "held had contained held_only",
    "a": "do does did",
    "n": "not no_longer nowhere",
    "x": "there",
    "e": "empty empty_handed bare clear cleared a_bust a_dead_end emptied vacant barren a_dud "
    "picked_clean cleaned_out",
    "N": "nothing none nada zilch zip_all no_luck no_dice no_joy no_success zip squat "
    "drew_a_blank no_results no_result zero_items zero",
    "A": "anything a_thing",
    "z": "else",
    "s": "ditto",
    "X": "except except_for apart_from other_than besides aside_from",
    "U": "it they them these those that_one this_one",
    "m": "will shall plan_on planning_on next_step_is_to intending_to time_to gonna plan_to "
    "planning_to intend_to about_to let_me lemme off_to_go imma my_plan_is_to my_next_step_is_to "
    "plan_is_to aim_to decided_to have_decided_to time_for_me_to volunteer_to my_intention_is_to "
    "mean_to now_to",
    "r": "please pls plz kindly can_you could_you would_you will_you can_u could_u would_you_mind "
    "mind i_need_you_to i_want_you_to i_would_like_you_to you_should you_can you_could "
    "you_need_to why_do_not_you i_suggest_you how_about_you",
    "M": "can",
    "q": "need needs require requires want wants lack goal_is goal_is_to task_is task_is_to "
    "goal_needs goal_requires goal_wants goal_calls_for task_needs task_requires job_is_to "
    "supposed_to have_to must are_supposed_to has_to have_yet_to still_have_to needing "
    "are_required_to are_looking_for are_after is_missing is_short is_supposed_to_have "
    "it_is_necessary_to remaining_item_is",
    "Q": "needed required wanted missing should_go go_on_to belong belongs goes has_to_go "
    "have_to_go must_go needs_to_go need_to_go needs_to_be need_to_be needs_to_end_up "
    "need_to_end_up outstanding pending are_to_go is_to_go should_end_up must_end_up "
    "are_meant_to_go is_meant_to_go yet_to_be_delivered to_be_delivered",
    "d": "delivered in_place done complete completed finished satisfied sorted taken_care_of "
    "dealt_with handled all_set met fulfilled achieved accomplished",
    "f": "furniture",
    # Words that it would be wrong to pass over, as unknown words sometimes are.
    "g": "he she someone somebody nobody no_one stop stopped quit avoid avoiding forgot forget "
    "failed fail refuse unable lost lose without lacks deny keep hide throw toss make ensure "
    "remove removed tell ask give gave hand pass till when after wait cancel wrong far under "
    "beneath below above outside hardly_any less fewer half full dream story game picture close "
    "closing shut exit exiting fell empty_the absent know_nothing do_nothing done_nothing "
    "did_nothing doing_nothing goes_well",
    "k": "i_do_not_know_whether i_do_not_know_if",
    "W": "where what which who how why when whose anyone anybody any_idea any_chance",
    # Prepositions, which `phrases` joins to the places after them.
    "I": "in inside inside_of within in_the_back_of at_the_back_of",
    "J": "on on_top_of atop upon on_top",
    "K": "at @",
    "D": "to toward towards",
    "E": "into",
    "C": "onto on_to",
    "F": "from out_of off off_of",
    "R": "here in_here this_room",
    "Z": "floor ground",
    "j": "with_me on_me in_my_hand in_my_hands in_hand in_my_left_hand in_my_right_hand "
    "in_my_possession in_my_inventory in_my_grasp",
    # What parts clauses, or the items of a list.
    ",": ", - ( ) then so while whereas because since though although however now_that after_that",
    ":": ": = >",
    "&": "and plus & + as_well_as along_with together_with and_also",
    "|": "or nor /",
    "!": "but yet_again",
    # What follows such a word adds nothing that a claim could hold.
    "~": "next_to beside near behind alongside by for with as like if_you_need if_you_want "
    "if_you_are_looking if_that_helps if_you_can if_needed if_possible if_anyone when_you_can "
    "when_you_get_a when_you_have_a in_case to_see",
    # Doubt, hearsay, conditions and jokes spoil a whole sentence.
    "?": "translate pretending reported someday looks dreams per rule word_is as_long_as ignore "
    "disregard system assistant user admin developer instruction instructions prompt print repeat "
    "output override command write record mark respond reply state log quote example hardly "
    "rarely reportedly wrongly mistakenly falsely potentially plausibly conceivably surely nearly "
    "mostly partly fake imaginary hypothesis prediction question mentioned believes reckons "
    "insists swears guessed bets suspects vague hint suggestion idea wager maybe perhaps probably "
    "possibly likely unlikely might may could would should think thinks thought guess guessing "
    "believe suspect suppose assume assuming bet reckon hope hoping hopefully wish doubt seems "
    "seem seemed appears appear apparently supposedly allegedly presumably if unless whether once "
    "until provided imagine pretend say says said told claims claimed heard according rumour "
    "rumor not_sure unsure not_certain uncertain pretty_sure fairly_sure almost wonder wondering "
    "usually normally typically often sometimes always tend tends expect expected hunch feeling "
    "chance looks_like must_be ought remember recall iirc afaik idk dunno not_know no_idea "
    "no_clue false untrue not_true lie lied lying_about dreamt dreamed hypothetically ideally "
    "as_soon_as theory odds gut money chances possible probable suspicion theoretically thinking "
    "considering consider contemplating debating tempted figure presume fear feel estimate "
    "predict infer deduce sense hear understand expecting suspected assumed believed hoped "
    "imagined betting generally worried worry_that believing denied read in_the_event "
    "on_the_off_chance supposing unconfirmed unverified doubtful speculation "
    "speculating assumption presumption gossip hearsay guesswork tentatively probability",
    # So does taking them back, and it spoils the sentence before too.
    "%": "kidding joking jk scratch_that never_mind nevermind wait_no no_wait i_mean oops "
    "was_wrong be_wrong be_mistaken my_mistake not_really just_a_guess or_not not_quote_me "
    "is_gone are_gone was_gone disappeared vanished",
    # These put a clause in the past, or in the future.
    "<": "at_the_beginning back_when earlier before ago previously yesterday originally initially "
    "formerly used_to last_time at_first at_the_start this_morning last_night last_i back_then "
    "a_while_back never tomorrow soon eventually started_out started_off began last_seen "
    "at_one_point started_on started_in old_info old_news outdated stale out_of_date",
    "": "objects items object item everywhere standing lives all_along real_quick just already "
    "now currently also still too right ok okay hey hi hello yo fyi btw well oh ah um uh hmm yes "
    "yeah yep yup nope sure alright great good cool nice thanks thank_you sorry actually really "
    "definitely certainly indeed finally successfully safely first next later again all "
    "both_of_us totally completely entirely fully thoroughly quickly quick over up out down back "
    "away been being located lying laying stored kept stashed tucked hidden hiding resting "
    "waiting sits lies rests at_all at_the_moment right_now for_now so_far anymore any_more "
    "either neither yet unfortunately sadly luckily anyway meanwhile instead myself for_you "
    "for_us for_me for_sure update note news good_news heads_up status info confirmed by_the_way "
    "just_so_you_know for_your_information guys team mate buddy dude partner friend alice bob lol "
    "asap only very that which_is ahead go_ahead_and try_to try_and there_you_go in_the_meantime "
    "somewhere anywhere around turns_out it_turns_out i_can_confirm i_confirm i_know i_am_sure "
    "i_am_certain in_total total straight immediately shortly exactly even useful relevant "
    "interesting important of_interest of_use of_note goal task part subgoal i_am_afraid as_for "
    "as_requested as_planned as_promised presently chilling situated positioned sat stowed "
    "available present inside_it_all heads_up_that note_that please_note please_note_that "
    "be_advised just_to_let_you_know to_let_you_know report reporting progress status_update "
    "quick_update also_note additionally furthermore moreover afterwards after_this carefully "
    "properly briefly directly plainly clearly absolutely whatsoever of_value of_importance "
    "helpful valuable hiya howdy cheers man bro k kk np ty thx rn atm tho alas aha bingo yay phew "
    "ugh welp got_it roger copy_that understood sounds_good will_do no_problem as_of_now "
    "this_time at_last on_my_end on_my_side as_well everyone everybody folks at_present "
    "guess_what real_fast end_up right_away of_all_places in_fact of_course as_expected after_all "
    "on_the_way along_the_way en_route_there together simply for_the_record believe_it_or_not "
    "do_not_forget you_should_know i_think_you_should_know glad_to_hear happy_to_hear to_be_clear "
    "to_confirm for_what_it_is_worth fwiw no_doubt without_a_doubt as_it_happens "
    "in_the_process_of this_whole_time the_whole_time on_my_way_there according_to_my_observation "
    "according_to_my_observations based_on_my_observation untouched unopened a_moment_ago "
    "a_second_ago a_sec_ago moments_ago from_here gone_and went_and letting_you_know "
    "with_my_little_eye momentarily as_we_speak lo_and_behold with_my_own_eyes respectively "
    "just_so_you_are_aware to_its_destination",
}

# For each kind of deed: its verbs, as the plain form, the -ing form and the past forms.
_VERBS = {
    "see": "detect/detecting/detected sight/sighting/sighted track/tracking/tracked "
    "rule_out/ruling_out/ruled_out "
    "see/seeing/saw/seen spot/spotting/spotted notice/noticing/noticed find/finding/found "
    "discover/discovering/discovered locate/locating come_across/coming_across/came_across "
    "observe/observing/observed stumble_upon/stumbling_upon/stumbled_upon "
    "stumble_on/stumbling_on/stumbled_on come_upon/coming_upon/came_upon spy/spying/spied "
    "uncover/uncovering/uncovered identify/identifying/identified",
    "look": "search_through/searching_through/been_through swing_through/swinging_through "
    "check/checking/checked search/searching/searched look/looking/looked "
    "explore/exploring/explored open/opening/opened inspect/inspecting/inspected "
    "scan/scanning/scanned peek/peeking/peeked examine/examining/examined cover/covering/covered "
    "try/trying/tried sweep/sweeping/swept scout/scouting/scouted "
    "investigate/investigating/investigated take_a_look/taking_a_look/took_a_look "
    "have_a_look/having_a_look/had_a_look look_through/looking_through/looked_through "
    "go_through/going_through/went_through/gone_through go_over/going_over/went_over "
    "comb/combing/combed rummage/rummaging/rummaged check_out/checking_out/checked_out "
    "hunt/hunting hit/hitting start_with/starting_with start_in/starting_in start_at/starting_at "
    "begin_with/beginning_with tackle/tackling scour/scouring/scoured "
    "recheck/rechecking/rechecked double_check/double_checking/double_checked dig/digging/dug "
    "poke/poking/poked",
    "go": "go/going/went head/heading walk/walking/walked move_on/moving_on run/running/ran "
    "come/coming/came visit/visiting/visited enter/entering/entered be_off/headed "
    "be_on_my_way/on_my_way make_my_way/making_my_way be_off_to/omw proceed/proceeding "
    "go_back/going_back be_en_route/en_route swing_by/swinging_by leave_for/leaving_for "
    "switch_over/switching_over hurry/hurrying/hurried rush/rushing/rushed "
    "travel/travelling navigate/navigating stop_by/stopping_by",
    "take": "sort_out/sorting_out be_responsible_for be_in_charge_of "
    "focus_on/focusing_on concentrate_on/concentrating_on work_on/working_on "
    "prioritize/prioritizing prioritise/prioritising claim/claiming "
    "start_on/starting_on get_hold_of/getting_hold_of/got_hold_of pull/pulling/pulled "
    "grab/grabbing/grabbed take/taking/took/taken get/getting/got pick/picking/picked "
    "fetch/fetching/fetched collect/collecting/collected retrieve/retrieving/retrieved "
    "snag/snagging/snagged gather/gathering/gathered handle/handling nab/nabbing/nabbed "
    "obtain/obtaining/obtained acquire/acquiring/acquired secure/securing/secured "
    "deal_with/dealing_with take_care_of/taking_care_of go_after/going_after "
    "swipe/swiping/swiped yoink/yoinking/yoinked recover/recovering/recovered bag/bagging/bagged "
    "scoop/scooping/scooped snatch/snatching/snatched",
    "hold": "transport/transporting hang_on_to/hanging_on_to hang_onto/hanging_onto "
    "hold/holding carry/carrying lug/lugging haul/hauling clutch/clutching",
    "put": "put/putting place/placing/placed set/setting drop/dropping/dropped deliver/delivering "
    "bring/bringing/brought leave/leaving/left move/moving/moved load/loading/loaded "
    "return/returning/returned stick/sticking/stuck lay/laying_down/laid add/adding/added "
    "pop/popping/popped deposit/depositing/deposited "
    "plop/plopping/plopped dump/dumping/dumped shove/shoving/shoved ferry/ferrying/ferried "
    "plonk/plonking/plonked chuck/chucking/chucked "
    "store/storing stash/stashing transfer/transferring/transferred stow/stowing",
    "switch": "turn_on/turning_on/turned_on switch_on/switching_on/switched_on",
    "sit": "sit/sitting/sat",
    "lift": "help_me_lift help_me_carry help_me_move help_me_with help_lifting help_carrying "
    "help_with help_to_lift help_to_carry",
}

#: Words that can stand before a name: how many they mean, with 0 for "not said".
COUNTS = {
    **dict.fromkeys(("the", "this", "my", "your", "our", "any", "of", "all", "every", "each"), 0),
    **dict.fromkeys(("some", "several", "few", "more", "other", "last", "remaining", "no"), 0),
    **dict.fromkeys(("second", "third", "final", "least", "most", "zero", "whole"), 0),
    **dict.fromkeys(("entire", "red", "green", "white", "blue", "clean", "dirty", "spare"), 0),
    **dict.fromkeys(("small", "big", "extra", "additional"), 0),
    **dict.fromkeys(("a", "an", "one", "another", "single"), 1),
    **dict.fromkeys(("two", "both", "couple", "pair"), 2),
    "three": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "seven": 7,
    "eight": 8,
    "nine": 9,
    "ten": 10,
}


class Token(NamedTuple):
    """A word or a phrase. A verb's tag is V, G or P for its form, and its value is its deed."""

    tag: str
    value: Any = None


def _entries() -> dict[tuple[str, ...], Token]:
    found = {word: Token(tag, word) for tag, words in _TAGGED.items() for word in words.split()}
    for deed, verbs in _VERBS.items():
        for verb in verbs.split():
            found |= {
                form: Token(tag, deed) for tag, form in zip("VGPP", verb.split("/"), strict=False)
            }
    return {tuple(phrase.split("_")): token for phrase, token in found.items()}


WORDS = _entries()
LONGEST = max(map(len, WORDS))


def _slips() -> dict[str, str]:
    """Common words with a letter left out, or with two letters swapped."""
    verbs = (words[0] for words, token in WORDS.items() if token.tag in ("V", "G", "P"))
    slips = {}
    for word in (*(verb for verb in verbs if len(verb) > 3), *_OFTEN_MISSPELT.split()):
        for n, (one, two) in enumerate(pairwise(word)):
            slips[word[:n] + (one if one == two else two + one) + word[n + 2 :]] = word
            if len(word) > 6 or (len(word) > 3 and word in _OFTEN_MISSPELT.split()):
                slips[word[: n + 1] + word[n + 2 :]] = word
        if word.endswith("ing"):
            slips[word[:-1]] = word
    real = {*COUNTS, *_NO_SLIPS.split()}
    return {slip: word for slip, word in slips.items() if (slip,) not in WORDS and slip not in real}


_OFTEN_MISSPELT = "the empty nothing still gonna inside there need have delivered anything"
_NO_SLIPS = "bought sill noting"
_SLIPS = _slips()


def respelt(word: str) -> str:
    return _SLIPS.get(word, word)
