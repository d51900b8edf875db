def sort(text):
    if any(letter.isdigit() for letter in text):
        raise ValueError("a digit")
    return " ".join(sorted(text.split())) + "\n"
