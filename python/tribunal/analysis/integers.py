"""Works out constant expressions. A probed worker uses this too, so it imports nothing slow."""

from __future__ import annotations

import _ast as ast
import _operator as operator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

WIDEST_POWER = 128

OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
}


def integer(node: ast.AST) -> int | None:
    """The value of a constant expression such as `2**53 - 1`."""
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return node.value if node.value.bit_length() <= WIDEST_POWER else None
    if not isinstance(node, ast.BinOp) or type(node.op) not in OPERATORS:
        return None
    left, right = integer(node.left), integer(node.right)
    if left is None or right is None or left.bit_length() > WIDEST_POWER:
        return None
    if isinstance(node.op, (ast.Pow, ast.LShift)) and not 0 <= right <= WIDEST_POWER:
        return None
    return OPERATORS[type(node.op)](left, right)
