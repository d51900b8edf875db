"""The oracle of a topological sort of named tasks."""

import heapq
import re


def build_order(graph: dict[str, list[str]]) -> list[str]:
    """Puts each task after those that it needs, taking the least name that is ready.

    A task that is needed but is no key of the graph needs nothing itself.
    """
    needs = {name: set(needed) for name, needed in graph.items()}
    users: dict[str, list[str]] = {}
    for name in graph:
        for other in needs[name]:
            needs.setdefault(other, set())
            users.setdefault(other, []).append(name)
    if len(needs) > 1000:
        raise ValueError("too many tasks")
    if any(not name or re.search("[\ud800-\udfff]", name) for name in needs):
        raise ValueError("bad name")
    ready = sorted(name for name in needs if not needs[name])
    order = []
    while ready:
        name = heapq.heappop(ready)
        order.append(name)
        for user in users.get(name, []):
            needs[user].remove(name)
            if not needs[user]:
                heapq.heappush(ready, user)
    if len(order) < len(needs):
        raise ValueError("the tasks form a cycle")
    return order
