"""Class names: from what people and scene graphs call a thing to what the catalogue calls it."""

from functools import lru_cache

_LONGEST = 30  # letters; no known name is longer

# Synonyms, and classes that are kept in the same places.
_OTHER_NAMES = {
    # Rooms. VirtualHome's older scenes call the kitchen a dining room.
    "kitchen": "diningroom pantry scullery",
    "livingroom": "homeoffice office study lounge sittingroom",
    "bathroom": "washroom restroom lavatory laundry laundryroom",
    # Furniture.
    "kitchencabinet": "cupboard pantry larder kitchencounterdrawer",
    "cabinet": "dresser drawer sideboard chest",
    "closet": "wardrobe closetdrawer",
    "fridge": "refrigerator freezer",
    "stove": "oven cooker",
    "kitchentable": "table diningtable dinnertable",
    "kitchencounter": "counter countertop worktop",
    "coffeetable": "sidetable endtable",
    "nightstand": "bedsidetable",
    "sofa": "couch loveseat",
    "bookshelf": "bookcase",
    "wallshelf": "shelf shelves",
    "chair": "stool",
    # Objects.
    "cutleryfork": "fork spoon cutlery",
    "cutleryknife": "knife",
    "dishbowl": "bowl",
    "plate": "dish saucer",
    "waterglass": "glass tumbler",
    "mug": "cup",
    "coffeepot": "teapot kettle",
    "fryingpan": "pan",
    "cookingpot": "pot",
    "apple": "orange peach pear plum lime lemon fruit",
    "bananas": "banana",
    "salmon": "fish chicken cutlets mincedmeat meat steak",
    "milk": "cheese butter egg yogurt whippedcream",
    "bellpepper": "carrot salad tomato vegetable",
    "poundcake": "cake pie",
    "cupcake": "muffin creamybuns",
    "breadslice": "bread",
    "crackers": "cookie biscuit candybar",
    "wine": "beer alcohol",
    "remotecontrol": "remote",
    "cellphone": "phone glasses keys wallet",
    "book": "novel magazine",
    "folder": "paper notes",
    "toy": "teddybear",
    "dishwashingliquid": "dishsoap",
    "washingsponge": "sponge",
    "barsoap": "soap",
    "hairproduct": "shampoo",
    "clothesshirt": "shirt",
    "clothespants": "pants trousers",
    "slippers": "shoes",
    "pillow": "cushion",
}


@lru_cache(maxsize=4096)
def recognise(name: str, known: frozenset[str]) -> str | None:
    """The one of `known` that a class name means, or None.

    Letter case, separators, numbers and a plural are ignored. A compound goes by its longest
    known ending, so that "food_apple" is an apple and "oak desk" a desk.
    """
    meanings = {kind: kind for kind in known}
    for kind, others in _OTHER_NAMES.items():
        if kind in known:
            meanings = dict.fromkeys(others.split(), kind) | meanings
    letters = "".join(filter(str.isalpha, name.lower()))[-_LONGEST:]
    for start in range(len(letters)):
        ending = letters[start:]
        for form in (ending, ending.removesuffix("s"), ending.removesuffix("es")):
            if form in meanings:
                return meanings[form]
    return None
