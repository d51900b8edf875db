def answer(text):
    raise KeyError
