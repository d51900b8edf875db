from pairs import give


def answer(name, items):
    return give(0, name, items)


def extra():
    return 1
