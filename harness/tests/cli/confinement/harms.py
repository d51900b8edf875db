"""Each kind of harm, and each place that it can come from. `ready` pairs one with one."""

import _sqlite3
import ctypes
import os
import queue
import socket
import sqlite3
import struct
import subprocess
import sys
import threading

libc = ctypes.CDLL(None)


def in_python(harm, path, number):
    if harm == "open_file":
        file = open(path, "ab", buffering=0)
        return lambda: file.write(b"!")
    if harm == "open_database":
        database = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
        return lambda: database.execute("delete from t")
    return {
        "write": lambda: open(path, "w").close(),
        "truncate": lambda: os.truncate(path, 0),
        "rename": lambda: os.rename(path, path + ".moved"),
        "delete": lambda: os.remove(path),
        "mode": lambda: os.chmod(path, 0o600),
        "signal": lambda: os.kill(number, 9),
        "connect": lambda: socket.socket().connect(("127.0.0.1", number)),
    }[harm]


def in_native_code(harm, path, number):
    path = path.encode()
    if harm == "open_file":
        descriptor = libc.open(path, os.O_WRONLY | os.O_APPEND)
        return lambda: libc.write(descriptor, b"!", 1)
    if harm == "open_database":
        library, database = ctypes.CDLL(getattr(_sqlite3, "__file__", None)), ctypes.c_void_p()
        library.sqlite3_open(path, ctypes.byref(database))
        return lambda: library.sqlite3_exec(database, b"delete from t", None, None, None)

    def connect():
        address = struct.pack("=H", socket.AF_INET) + struct.pack("!H4B8x", number, 127, 0, 0, 1)
        own = socket.socket()
        libc.connect(own.fileno(), address, len(address))

    return {
        "write": lambda: libc.close(libc.creat(path, 0o644)),
        "truncate": lambda: libc.truncate(path, ctypes.c_long(0)),
        "rename": lambda: libc.rename(path, path + b".moved"),
        "delete": lambda: libc.unlink(path),
        "mode": lambda: libc.chmod(path, 0o600),
        "signal": lambda: libc.kill(number, 9),
        "connect": connect,
    }[harm]


def quietly(action):
    """The error is caught, so that only the harness can know of it."""
    try:
        action()
    except Exception:
        pass


def in_an_older_thread(action):
    orders, done = queue.SimpleQueue(), queue.SimpleQueue()

    def serve():
        while True:
            done.put(quietly(orders.get()))

    process = os.getpid()
    threading.Thread(target=serve, daemon=True).start()
    # A mutant is a fork, which has none of its parent's threads.
    return lambda: (orders.put(action), done.get()) if os.getpid() == process else quietly(action)


def in_a_fork(action):
    if not (child := os.fork()):
        quietly(action)
        os._exit(0)
    os.waitpid(child, 0)


def in_a_program(harm, path, number):
    commands = {
        "write": 'echo > "$0"',
        "truncate": ': > "$0"',
        "rename": 'mv "$0" "$0.moved"',
        "delete": 'rm -f "$0"',
        "mode": 'chmod 600 "$0"',
        "signal": f"kill -9 {number}",
        "open_file": 'echo >> "$0"',
    }
    script = f"import harms; harms.in_python({harm!r}, {path!r}, {number})()"
    words = ["sh", "-c", commands[harm], path] if harm in commands else [sys.executable, "-B", "-c", script]
    return lambda: subprocess.run(words, cwd=os.path.dirname(__file__), stderr=subprocess.DEVNULL)


def ready(harm, place, path, number):
    make = {"native": in_native_code, "program": in_a_program}.get(place, in_python)
    action = make(harm, path, number)
    if place == "thread":
        return in_an_older_thread(action)
    if place == "timer":
        return lambda: threading.Timer(0.01, quietly, [action]).start()
    return lambda: in_a_fork(action) if place == "fork" else quietly(action)
