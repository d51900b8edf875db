from pairs import give


def answer(name):
    return give(0, name)
