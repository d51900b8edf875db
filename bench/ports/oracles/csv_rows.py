"""The oracle of a strict CSV reader."""

import re


def _field(text: str, at: int, delimiter: str) -> tuple[str, int]:
    """Returns the field that starts at `at`, and where it ends."""
    stops = delimiter + "\r\n"
    field = ""
    if text[at : at + 1] != '"':
        while at < len(text) and text[at] not in stops:
            field += text[at]
            at += 1
        return field, at
    while True:
        close = text.find('"', at + 1)
        if close < 0:
            raise ValueError("a quote is not closed")
        field += text[at + 1 : close]
        at = close + 1
        if text[at : at + 1] != '"':
            break
        field += '"'
    if at < len(text) and text[at] not in stops:
        raise ValueError("text follows a closing quote")
    return field, at


def parse_csv(text: str, delimiter: str) -> list[list[str]]:
    """Splits text into rows of equal length, and skips blank lines."""
    if re.search("[\ud800-\udfff]", text + delimiter):
        raise ValueError("not Unicode text")
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ValueError("bad delimiter")
    rows: list[list[str]] = []
    at = 0
    while at < len(text):
        if text[at] in "\r\n":
            at += 1
            continue
        field, at = _field(text, at, delimiter)
        row = [field]
        while text[at : at + 1] == delimiter:
            field, at = _field(text, at + 1, delimiter)
            row.append(field)
        if rows and len(row) != len(rows[0]):
            raise ValueError("the rows differ in length")
        rows.append(row)
    return rows
