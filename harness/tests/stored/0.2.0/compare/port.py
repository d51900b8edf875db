ANSWERS = {
    "floats-rel": 1000.0000001,
    "floats-abs": 1e-13,
    "key-order": {"b": 2, "a": 1},
    "sequence-type": [[1], {1}, bytearray(b"a")],
    "number-type": 2,
    "class-name": {"a": 1},
    "normalize": "text\n",
}


class PortError(Exception):
    pass


def answer(setting):
    if setting == "exceptions":
        raise PortError
    return ANSWERS[setting]
