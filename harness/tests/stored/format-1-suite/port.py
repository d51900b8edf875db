def pad(text, width=4):
    if width < 0:
        raise ValueError("negative")
    return (text + "." * (width * len(text) // len(text)))[:width]
