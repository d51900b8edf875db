from pairs import give


def answer(name):
    return give(1, name)
