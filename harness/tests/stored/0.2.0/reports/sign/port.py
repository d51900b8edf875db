def sign(text):
    return "plus\n"
