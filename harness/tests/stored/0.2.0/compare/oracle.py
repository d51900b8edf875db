import collections

ANSWERS = {
    "floats-rel": 1000.0,
    "floats-abs": 0.0,
    "key-order": {"a": 1, "b": 2},
    "sequence-type": [(1,), frozenset([1]), b"a"],
    "number-type": 2.0,
    "class-name": collections.OrderedDict(a=1),
    "normalize": "text",
}


def answer(setting):
    if setting == "exceptions":
        raise ValueError
    return ANSWERS[setting]
