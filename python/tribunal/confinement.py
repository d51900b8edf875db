"""Asks the harness before Python does what could be a side effect, where the kernel cannot make it ask.

It only puts audit events into questions. The bridge's `audit_hook.rs` reads them, and `policy.rs` decides.
"""

from __future__ import annotations

import _socket
import fcntl
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # A word, a number, and up to two texts.
    Question = tuple[Any, ...]

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# For each event: the question's word, and the indices of each path and of the descriptor that it starts from.
FILE_EVENTS: dict[str, tuple[str, list[tuple[int, int | None]]]] = {
    "os.chflags": ("change", [(0, None)]),
    "os.chmod": ("change", [(0, 2)]),
    "os.chown": ("change", [(0, 3)]),
    "os.link": ("link", [(0, 2), (1, 3)]),
    "os.mkdir": ("make-folder", [(0, 2)]),
    "os.remove": ("delete", [(0, 1)]),
    "os.removexattr": ("change", [(0, None)]),
    "os.rename": ("rename", [(0, 2), (1, 3)]),
    "os.rmdir": ("delete", [(0, 1)]),
    "os.setxattr": ("change", [(0, None)]),
    "os.symlink": ("create", [(1, 2)]),
    "os.truncate": ("truncate", [(0, None)]),
    "os.utime": ("change", [(0, 3)]),
}
SOCKET_EVENTS = {
    "socket.bind": "bind",
    **dict.fromkeys(("socket.connect", "socket.sendmsg", "socket.sendto"), "connect"),
}
# The hook cannot follow these any further.
OTHER_EVENTS = {
    **dict.fromkeys(
        "_posixsubprocess.fork_exec os.exec os.posix_spawn os.spawn os.system subprocess.Popen".split(),
        "start a program, which Python's audit hook cannot watch",
    ),
    **dict.fromkeys(
        "socket.getaddrinfo socket.gethostbyaddr socket.gethostbyname socket.getnameinfo".split(),
        "look up a host",
    ),
    "socket.sethostname": "change the system's settings",
    "syslog.syslog": "write to the system's log",
}
EVENTS = {
    *("open", "sqlite3.connect", "os.kill", "os.killpg"),
    *FILE_EVENTS,
    *SOCKET_EVENTS,
    *OTHER_EVENTS,
}


def start(supervisor: str) -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in EVENTS or (event == "socket.connect" and arguments[1] == supervisor):
            return
        question = question_about(event, arguments)
        if question and (code := ask(supervisor, question)):
            raise OSError(code, os.strerror(code))

    sys.addaudithook(hear)


def question_about(event: str, arguments: tuple[Any, ...]) -> Question | None:
    if event == "open":
        path, _, flags = arguments
        return ("open", flags, absolute(path)) if flags & WRITING and not isinstance(path, int) else None
    if event == "sqlite3.connect":
        return question_about_database(os.fsdecode(arguments[0]))
    if event in FILE_EVENTS:
        word, places = FILE_EVENTS[event]
        return word, 0, *(absolute(arguments[path], at and arguments[at]) for path, at in places)
    if event in SOCKET_EVENTS:
        word, address = SOCKET_EVENTS[event], arguments[1]
        if isinstance(address, tuple):
            return word, address[1], str(address[0])
        return address and (f"{word}-path", 0, absolute(address).replace(b"\0", b"@"))
    if event in OTHER_EVENTS:
        return "other", 0, OTHER_EVENTS[event]
    process, signal = arguments
    return ("signal", -process if event == "os.killpg" else process) if signal else None


def question_about_database(name: str) -> Question | None:
    if name.startswith("file:"):
        name, _, query = name.removeprefix("file:").partition("?")
        if {"mode=ro", "mode=memory"} & set(query.split("&")):
            return None
    return None if name in ("", ":memory:") else ("open", os.O_RDWR | os.O_CREAT, absolute(name))


def absolute(path: Any, folder: int | None = None) -> bytes:
    """The path may be a descriptor. `folder` is the descriptor that it starts from, unless it is negative."""
    if isinstance(path, int):
        if sys.platform == "darwin":
            return fcntl.fcntl(path, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0")
        return os.readlink(b"/proc/self/fd/%d" % path)
    text = os.fsencode(path)
    if text.startswith(b"/"):
        return text
    return (os.getcwdb() if folder is None or folder < 0 else absolute(folder)) + b"/" + text


def ask(supervisor: str, question: Question) -> int:
    """Give the `errno` with which the action is to fail, or 0."""
    word, number, *texts = question
    fields = [word, str(os.getpid()), str(number), *texts]
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(None)
        connection.connect(supervisor)
        connection.sendall(b"".join(os.fsencode(field) + b"\0" for field in fields))
        connection.shutdown(_socket.SHUT_WR)
        return int(connection.recv(16))
    finally:
        connection.close()
