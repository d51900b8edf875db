def answer(text):
    raise ValueError
