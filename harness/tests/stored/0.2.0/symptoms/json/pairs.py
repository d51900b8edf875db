"""The oracle's answer and the port's, for each case. With [compare], JSON is compared as values."""

PAIRS = {
    "value": ({"items": [{"price": 1}]}, {"items": [{"price": 2}]}),
    "odd-key": ({"a b": 1}, {"a b": 2}),
    "type": ([], {}),
    "normalize-fails": ("a", "refused"),
}


def give(side, name):
    return PAIRS[name][side]


def normalize(value):
    if value == "refused":
        raise ValueError(value)
    return value
