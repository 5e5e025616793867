"""Turns a $filter into SQL, over the listed columns only.

odata-query's own SQL visitor will not do: it drops offsets, matches no GUID, and lets % act as a wildcard.
Every condition here is true or false and never SQL's unknown, so `not` and `ne` keep the rows with nulls.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from odata_query import ast
from sqlalchemy import ColumnElement, Double, and_, func, literal, not_, or_

from weatherwyze.api.odata.errors import BadRequest, quoted
from weatherwyze.api.odata.syntax import DEEPEST_FILTER, TOO_DEEP, parse_filter
from weatherwyze.api.odata.tables import Column, Reading, Table
from weatherwyze.api.odata.values import Kind

MOST_CONDITIONS = 500

Condition = ColumnElement[bool]

_COMPARISONS: dict[type, Any] = {
    ast.Eq: operator.eq,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_MIRRORED = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
_SEARCHES: dict[str, Callable[..., Condition]] = {
    "contains": ColumnElement.icontains,
    "startswith": ColumnElement.istartswith,
    "endswith": ColumnElement.iendswith,
}
_LITERALS: dict[Kind, tuple[type, ...]] = {
    Kind.TEXT: (ast.String,),
    Kind.NUMBER: (ast.Integer, ast.Float),
    Kind.HEIGHT: (ast.String,),
    Kind.TIME: (ast.DateTime, ast.Date),
    Kind.GUID: (ast.GUID, ast.String),
    Kind.BOOLEAN: (ast.Boolean,),
}
_SUPPORTED = (
    "$filter compares a column with a value (eq, ne, lt, le, gt, ge, in), searches text "
    "(contains, startswith, endswith), and joins these with and, or, not (...)"
)


def condition_of(text: str, table: Table, reading: Reading) -> Condition:
    return _Translator(table, reading).condition(parse_filter(text), depth=0)


def comparable(value: ColumnElement[Any], kind: Kind) -> ColumnElement[Any]:
    """Dataverse compares and sorts text without regard to case."""
    return func.lower(value, type_=value.type) if kind is Kind.TEXT else value


class _Translator:
    def __init__(self, table: Table, reading: Reading) -> None:
        self._table, self._reading = table, reading
        self._conditions = 0

    def condition(self, node: Any, depth: int) -> Condition:
        if depth > DEEPEST_FILTER:
            raise BadRequest(TOO_DEEP)
        match node:
            case ast.BoolOp(op):
                join = and_ if isinstance(op, ast.And) else or_
                return join(*[self.condition(each, depth + 1) for each in _chain(node)])
            case ast.UnaryOp(ast.Not(), operand):
                return not_(self.condition(operand, depth + 1))
            case ast.Compare(ast.In(), left, ast.List(items)):
                return or_(*[self._comparison(ast.Eq, left, item) for item in items])
            case ast.Compare(comparator, left, right) if _is_path(left):
                return self._comparison(type(comparator), left, right)
            case ast.Compare(comparator, left, right):
                return self._comparison(_MIRRORED.get(type(comparator), type(comparator)), right, left)
            case ast.Call(ast.Identifier(name, ()), [path, sought]) if name in _SEARCHES:
                return self._search(name, path, sought)
            case ast.Call(function):
                raise BadRequest(f"the function {quoted(_name(function))} is not supported")
        raise BadRequest(_SUPPORTED)

    def _comparison(self, comparator: type, path: Any, given: Any) -> Condition:
        if comparator is ast.NotEq:
            return not_(self._comparison(ast.Eq, path, given))
        column = self._column(path)
        stored = column.sql(self._reading)
        if isinstance(given, ast.Null):
            if comparator is not ast.Eq:
                raise BadRequest("null can be compared only with eq and ne")
            return stored.is_(None)
        value = literal(_value(given, column), Double() if column.kind is Kind.NUMBER else stored.type)
        holds = _COMPARISONS[comparator](comparable(stored, column.kind), comparable(value, column.kind))
        return and_(stored.is_not(None), holds)

    def _search(self, function: str, path: Any, sought: Any) -> Condition:
        column = self._column(path)
        if column.kind is not Kind.TEXT:
            raise BadRequest(f"{function} needs a text column, and {column.name} is not one")
        stored = column.sql(self._reading)
        return and_(stored.is_not(None), _SEARCHES[function](stored, _value(sought, column), autoescape=True))

    def _column(self, node: Any) -> Column:
        self._conditions += 1
        if self._conditions > MOST_CONDITIONS:
            raise BadRequest(f"$filter has more than {MOST_CONDITIONS} conditions")
        match node:
            case ast.Identifier():
                return self._table.reach(_name(node))
            case ast.Attribute(ast.Identifier() as lookup, name):
                return self._table.reach(f"{_name(lookup)}/{name}")
        raise BadRequest(_SUPPORTED)


def _name(identifier: ast.Identifier) -> str:
    return ".".join((*identifier.namespace, identifier.name))


def _is_path(node: Any) -> bool:
    return isinstance(node, ast.Identifier | ast.Attribute)


def _chain(root: Any) -> Iterator[Any]:
    """The operands of `a or b or c`. The parser nests them, though the caller did not."""
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.BoolOp) and node.op == root.op:
            pending += (node.right, node.left)
        else:
            yield node


def _value(node: Any, column: Column) -> Any:
    wrong = f"{column.name} must be compared with {column.kind.wanted}"
    if not isinstance(node, _LITERALS[column.kind]):
        raise BadRequest(wrong)
    text: str = node.val  # type: ignore[attr-defined]
    try:
        return column.kind.adapter.validate_python(f"{text}T00:00Z" if isinstance(node, ast.Date) else text)
    except ValueError:
        raise BadRequest(f"{wrong}; {quoted(text)} is not valid") from None
