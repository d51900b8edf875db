"""The oracle of a module for IP addresses, ports and routes."""

import re
from typing import Optional


def _need(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"bad {what}")


def _number(text: str, most: int) -> int:
    _need(re.fullmatch("0|[1-9][0-9]{0,4}", text) and int(text) <= most, "number")
    return int(text)


def parse_ipv4(text: str) -> int:
    _need(text.count(".") == 3, "address")
    return int.from_bytes(bytes(_number(part, 255) for part in text.split(".")), "big")


def format_ipv4(address: int) -> str:
    _need(0 <= address < 2**32, "address")
    return ".".join(str(address >> shift & 255) for shift in (24, 16, 8, 0))


def format_ipv6(packed: bytes) -> str:
    _need(len(packed) == 16, "address")
    groups = [f"{packed[at] << 8 | packed[at + 1]:x}" for at in range(0, 16, 2)]
    for length in range(8, 1, -1):
        for at in range(9 - length):
            if groups[at : at + length] == ["0"] * length:
                return ":".join(groups[:at]) + "::" + ":".join(groups[at + length :])
    return ":".join(groups)


def netmask(prefix: int) -> int:
    _need(0 <= prefix <= 32, "prefix")
    return (1 << 32) - (1 << 32 - prefix)


def parse_cidr(text: str) -> tuple[int, int]:
    address, slash, length = text.partition("/")
    prefix = _number(length, 32) if slash else 32
    return parse_ipv4(address) & netmask(prefix), prefix


def contains(cidr: str, address: str) -> bool:
    network, prefix = parse_cidr(cidr)
    return parse_ipv4(address) & netmask(prefix) == network


def is_private(address: str) -> bool:
    return any(contains(cidr, address) for cidr in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"))


def summarize(first: int, last: int) -> list[str]:
    _need(0 <= first <= last < 2**32, "range")
    blocks = []
    while first <= last:
        bits = max(n for n in range(33) if first % (1 << n) == 0 and first + (1 << n) - 1 <= last)
        blocks.append(f"{format_ipv4(first)}/{32 - bits}")
        first += 1 << bits
    return blocks


def parse_ports(text: str) -> list[tuple[int, int]]:
    parts = [part.partition("-") for part in text.split(",")]
    merged: list[tuple[int, int]] = []
    for low, high in sorted((_number(a, 65535), _number(b if dash else a, 65535)) for a, dash, b in parts):
        _need(low <= high, "range")
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(merged[-1][1], high)
        else:
            merged.append((low, high))
    return merged


def split_host_port(text: str, default: int) -> tuple[str, int]:
    host, colon, port = text.partition(":")
    host = host.removesuffix(".")
    _need(re.fullmatch("[A-Za-z0-9.-]{1,253}", host) and 0 <= default <= 65535, "host or default")
    return host.lower(), _number(port, 65535) if colon else int(default)


class RouteTable:
    def __init__(self) -> None:
        self._hops: dict[tuple[int, int], str] = {}

    def add(self, cidr: str, hop: str) -> None:
        _need(re.fullmatch("[!-~]+", hop), "hop")
        self._hops[parse_cidr(cidr)] = hop

    def remove(self, cidr: str) -> bool:
        return self._hops.pop(parse_cidr(cidr), None) is not None

    def lookup(self, address: str) -> Optional[str]:
        number = parse_ipv4(address)
        keys = ((number & netmask(prefix), prefix) for prefix in range(32, -1, -1))
        return next((self._hops[key] for key in keys if key in self._hops), None)

    def routes(self) -> list[tuple[str, str]]:
        return [(f"{format_ipv4(network)}/{prefix}", hop) for (network, prefix), hop in self._hops.items()]

    def __len__(self) -> int:
        return len(self._hops)
