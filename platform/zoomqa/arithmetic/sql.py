"""A reader names a calculation in SQL, which models write best. It is parsed, and never run."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import sqlglot
from sqlglot import exp

from zoomqa.arithmetic import calculation as operations
from zoomqa.arithmetic import filters
from zoomqa.arithmetic.calculation import LARGEST, SMALLEST, Calculation
from zoomqa.arithmetic.filters import CalculationError, Condition, part_of_dates
from zoomqa.arithmetic.rewriting import plainly
from zoomqa.arithmetic.schema import identifier
from zoomqa.arithmetic.table import Column

Columns = Mapping[str, Column]
Filter = tuple[tuple[Condition, ...], ...]

_OPERATIONS: dict[type, str] = {
    exp.Sum: operations.SUM,
    exp.Avg: operations.AVERAGE,
    exp.Median: operations.MEDIAN,
    exp.Max: LARGEST,
    exp.Min: SMALLEST,
    exp.Count: operations.COUNT,
}
_TESTS: dict[type, str] = {
    exp.EQ: filters.IS,
    exp.NEQ: filters.IS,
    exp.Like: filters.LIKE,
    exp.ILike: filters.LIKE,
    exp.GT: filters.OVER,
    exp.GTE: filters.AT_LEAST,
    exp.LT: filters.UNDER,
    exp.LTE: filters.AT_MOST,
}
_CLAUSES = {"expressions", "from_", "where", "group", "order", "limit"}
_WITHOUT_EFFECT = (exp.Alias, exp.Paren, exp.Cast, exp.Lower, exp.Upper, exp.Trim, exp.Round)
_OF_A_DATE = (exp.Date, exp.TsOrDsToDate, exp.TsOrDsToTimestamp)
_PARTS = {"%Y": ("year", slice(4)), "%m": ("month", slice(5, 7)), "%Y-%m": ("month", slice(7))}
_FORMATS = {"year": "%Y", "month": "%m"}
_LIMIT = re.compile(r"[<>]=? ?\d{1,3}(?:,\d{3})+\b")  # As the question spelt it.
_BEYOND = "it is not a total, a count, an average, a largest or a smallest"


def parse(text: str, columns: Columns) -> Calculation:
    """Whatever is not in the closed set is an error."""
    text = _LIMIT.sub(lambda limit: limit[0].replace(",", ""), text.strip("`; \n"))
    try:
        select: Any = sqlglot.parse_one(text.removeprefix("sql"), read="sqlite")
    except sqlglot.errors.SqlglotError:
        raise CalculationError(_BEYOND) from None
    if not isinstance(select, exp.Select):
        raise CalculationError(_BEYOND)
    select = plainly(select)
    clauses = {name for name, value in select.args.items() if value}
    if len(list(select.find_all(exp.Select))) > 1:
        raise CalculationError(_BEYOND)
    shown = [_bare(each) for each in select.expressions]
    worked = [e for e in shown if not isinstance(e, exp.Column | exp.Star) and not _date_part(e)]
    if clauses - _CLAUSES or len(worked) > 1:
        raise CalculationError(_BEYOND)
    calculation = _ranking(select, worked, columns) if "order" in clauses else None
    calculation = calculation or _plain(select, worked, columns)
    where = select.args.get("where")
    return replace(calculation, filter=_filter(where.this, columns) if where else ())


def _plain(select: Any, worked: list[Any], columns: Columns) -> Calculation:
    if not worked and not select.args.get("group"):
        return Calculation(operations.LOOK_UP)
    if not worked or select.args.get("limit"):
        raise CalculationError(_BEYOND)
    calculation, by = _operation(worked[0], operations.SUM, columns), _grouping(select, columns)
    if not by and len(select.expressions) > 1 and calculation.operation in (LARGEST, SMALLEST):
        return replace(calculation, by=_named(select, columns), pick=calculation.operation)
    return replace(calculation, by=by)


def _ranking(select: Any, worked: list[Any], columns: Columns) -> Calculation | None:
    """The first in some order. None if all are wanted."""
    if not (limit := select.args.get("limit")):
        return None
    ordered = select.args["order"].expressions[0]
    if not limit.expression or limit.expression.name != "1":
        raise CalculationError(_BEYOND)
    pick = LARGEST if ordered.args.get("desc") else SMALLEST
    key = _bare(ordered.this)
    calculation = _operation(key, pick, columns)
    if worked and _operation(worked[0], pick, columns) != calculation:
        raise CalculationError(_BEYOND)
    if by := _grouping(select, columns):
        return replace(calculation, by=by, pick=pick)
    if calculation.operation != pick:
        raise CalculationError(_BEYOND)
    if len(select.expressions) == 1 and _bare(select.expressions[0]) == key:
        return calculation
    return replace(calculation, by=_named(select, columns), pick=pick)


def _named(select: Any, columns: Columns) -> Column:
    """The column that says which row it is."""
    for each in map(_bare, select.expressions):
        if isinstance(each, exp.Star):
            return next(iter(columns.values()))
        if isinstance(each, exp.Column) or _date_part(each):
            return _column(each, columns)
    raise CalculationError(_BEYOND)


def _grouping(select: Any, columns: Columns) -> Column | None:
    groups = select.args["group"].expressions if select.args.get("group") else []
    if select.args.get("group") and len(groups) != 1:
        raise CalculationError(_BEYOND)
    return _column(groups[0], columns) if groups else None


def _operation(node: Any, default: str, columns: Columns) -> Calculation:
    operation = _OPERATIONS.get(type(node))
    if operation and node.expressions:  # MAX(a, b) is of one row.
        raise CalculationError(_BEYOND)
    inner = _bare(node.this) if operation else node
    if operation == operations.COUNT and isinstance(inner, exp.Star | exp.Literal):
        return Calculation(operation)
    if operation == operations.COUNT and isinstance(inner, exp.Distinct):
        (inner, *others), operation = inner.expressions, operations.DIFFERENT
        if others:
            raise CalculationError(_BEYOND)
    terms = list(map(_bare, inner.flatten())) if isinstance(inner, exp.Add | exp.Mul) else [inner]
    if isinstance(inner, exp.Add) and not operation and all(isinstance(t, exp.Sum) for t in terms):
        terms, operation = [term.this for term in terms], operations.SUM
    joined_by = operations.TIMES if isinstance(inner, exp.Mul) else operations.PLUS
    return Calculation(operation or default, tuple(_column(t, columns) for t in terms), joined_by)


def _filter(node: Any, columns: Columns) -> Filter:
    node = _bare(node)
    if isinstance(node, exp.And):
        return tuple(clause for each in node.flatten() for clause in _filter(each, columns))
    if isinstance(node, exp.Or):
        parts = [_filter(each, columns) for each in node.flatten()]
        if any(len(part) > 1 for part in parts):
            raise CalculationError(_BEYOND)
        return (tuple(condition for (clause,) in parts for condition in clause),)
    if isinstance(node, exp.Not):
        return _negated(_filter(node.this, columns))
    if isinstance(node, exp.Between):
        column = _column(node.this, columns)
        bounds = ((filters.AT_LEAST, "low"), (filters.AT_MOST, "high"))
        return tuple((Condition(column, t, _value(node.args[end], columns)),) for t, end in bounds)
    found = (tuple(_conditions(node, columns)),)
    return _negated(found) if isinstance(node, exp.NEQ) or node.args.get("negate") else found


def _negated(clauses: Filter) -> Filter:
    if len(clauses) > 1:
        raise CalculationError(_BEYOND)
    return tuple((each._replace(is_negated=not each.is_negated),) for each in clauses[0])


def _conditions(node: Any, columns: Columns) -> Iterator[Condition]:
    if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
        yield Condition(_column(node.this, columns), filters.EMPTY)
        return
    if not isinstance(node, exp.In) and type(node) not in _TESTS:
        raise CalculationError(_BEYOND)
    column, test = _column(node.this, columns), _TESTS.get(type(node), filters.IS)
    for value in (_value(each, columns) for each in node.expressions or [node.expression]):
        if not value and test != filters.IS:
            raise CalculationError(_BEYOND)
        yield Condition(column, test, value) if value else Condition(column, filters.EMPTY)


def _column(node: Any, columns: Columns) -> Column:
    if part := _date_part(node := _bare(node)):
        return part_of_dates(_column(part[0], columns), *_PARTS[part[1]])
    if not isinstance(node, exp.Column):
        raise CalculationError(_BEYOND)
    if not (column := columns.get(node.name.lower()) or columns.get(identifier(node.name))):
        raise CalculationError(f"the table has no column for {node.name.replace('_', ' ')}")
    return column


def _date_part(node: Any) -> tuple[Any, str] | None:
    """The date and the format, however its year or month is asked for."""
    if isinstance(node, exp.Year | exp.Month):
        return node.this, _FORMATS[node.key]
    if isinstance(node, exp.Extract) and node.name.lower() in _FORMATS:
        return node.expression, _FORMATS[node.name.lower()]
    if isinstance(node, exp.TimeToStr) and node.text("format") in _PARTS:
        return node.this, node.text("format")
    return None


def _value(node: Any, columns: Columns) -> str:
    if isinstance(node := _bare(node), exp.Neg):
        return f"-{_value(node.this, columns)}"
    if isinstance(node, exp.Boolean):
        return str(node.this).lower()
    is_quoted = isinstance(node, exp.Column) and node.this.args.get("quoted")
    if not isinstance(node, exp.Literal) and not (is_quoted and node.name.lower() not in columns):
        raise CalculationError(_BEYOND)
    return node.name


def _has_modifier(node: Any) -> bool:
    """As DATE(day, '+1 month') has."""
    return isinstance(node, exp.Date) and len(list(node.iter_expressions())) != 1


def _bare(node: Any) -> Any:
    while isinstance(node, _WITHOUT_EFFECT + _OF_A_DATE) and not _has_modifier(node):
        node = node.this
    return node
