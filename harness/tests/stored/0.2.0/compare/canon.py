def trim(value):
    return value.rstrip() if isinstance(value, str) else value
