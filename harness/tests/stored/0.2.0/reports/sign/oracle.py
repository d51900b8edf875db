def sign(text):
    if not text[-1:].isdigit():
        raise ValueError("no number")
    if text[0] == "-":
        return "minus\n"
    return "plus\n"
