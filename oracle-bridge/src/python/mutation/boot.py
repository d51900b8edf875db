"""Runs modules that are given on the command line as names and sources, then the last one's `main`."""

import sys

module = type(sys)("")
ordinary: set[str] = set()
for name, source in zip(sys.argv[1::2], sys.argv[2::2]):
    module = sys.modules[name] = type(sys)(name)
    exec(compile(source, f"<{name}>", "exec"), module.__dict__)
    ordinary = ordinary or set(sys.modules) - {name}

# The first module is the shim. An oracle must find free every name that it finds free in a plain worker.
for name in set(sys.modules) - ordinary:
    del sys.modules[name]
del sys.argv[1:]
module.main()
