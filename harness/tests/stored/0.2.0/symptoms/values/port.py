from pairs import give


def answer(name, items):
    return give(1, name, items)
