from marks import FILL


def pad(text, width=4):
    if width < 0:
        raise ValueError("a width cannot be negative")
    return text.ljust(width, FILL)
