"""The oracle of a downsampler for time series."""


def _reduce(values: list[float], how: str) -> float:
    if how == "last":
        return values[-1]
    if how == "max":
        return max(values)
    total = 0.0
    for value in values:
        total += value
    return total / len(values)


def resample(points: list[tuple[int, float]], step: int, how: str) -> list[tuple[int, float]]:
    """Groups (time, value) points into buckets `step` long, and gives each bucket's start and value."""
    if not 1 <= step <= 10**12:
        raise ValueError("bad step")
    if how not in ("mean", "max", "last"):
        raise ValueError("no such aggregate")
    for time, value in points:
        if abs(time) > 10**15:
            raise ValueError("a time is out of range")
        if not abs(float(value)) <= 1e100:
            raise ValueError("a value is out of range")
    buckets: dict[int, list[float]] = {}
    for time, value in sorted(points, key=lambda point: point[0]):
        start = time // step * step
        buckets.setdefault(start, []).append(float(value))
    return [(start, _reduce(values, how)) for start, values in buckets.items()]
