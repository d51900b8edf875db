def pair(number: int):
    return [number, 1]
