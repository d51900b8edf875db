"""The oracle of a parser for ISO 8601 timestamps."""

import datetime
import re

_STAMP = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)[T ](\d\d):(\d\d):(\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)?",
    re.ASCII,
)
_EPOCH = datetime.date(1970, 1, 1)


def _offset(zone: str) -> int:
    """Returns the seconds by which a zone is ahead of UTC."""
    if zone == "Z":
        return 0
    hours, minutes = int(zone[1:3]), int(zone[4:6])
    if hours > 23 or minutes > 59:
        raise ValueError("bad offset")
    seconds = hours * 3600 + minutes * 60
    return -seconds if zone[0] == "-" else seconds


def parse_timestamp(text: str) -> int:
    """Returns the microseconds since 1970. A time with no zone is in UTC."""
    match = _STAMP.fullmatch(text)
    if not match:
        raise ValueError("not a timestamp")
    year, month, day, hour, minute, second = (int(part) for part in match.groups()[:6])
    if hour > 23 or minute > 59 or second > 59:
        raise ValueError("bad time")
    days = (datetime.date(year, month, day) - _EPOCH).days
    seconds = days * 86400 + hour * 3600 + minute * 60 + second - _offset(match[8] or "Z")
    micros = int((match[7] or "")[:6].ljust(6, "0"))
    return seconds * 1_000_000 + micros
