ERRORS = {"rejects": ValueError, "abstains": NotImplementedError, "faults": RecursionError}


def answer(name):
    if name in ERRORS:
        raise ERRORS[name]
    return [1] if name.startswith(("agrees", "oracle")) else (2,)
