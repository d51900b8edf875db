def answer(name):
    if name == "oracle-faults":
        raise RecursionError
    return [0] if name == "oracle-wrong" else [1]
