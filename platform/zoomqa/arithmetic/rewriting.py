"""Other ways of writing a query of the closed set, put in the one way that is parsed."""

from typing import Any

from sqlglot import exp


def plainly(select: Any) -> Any:
    _spell_out_keys(select)
    return _as_ranking(select)


def _spell_out_keys(select: Any) -> None:
    """GROUP BY and ORDER BY may give what is selected by its alias or its position."""
    shown = {str(n): each.unalias() for n, each in enumerate(select.expressions, start=1)}
    shown |= {each.alias.lower(): each.this for each in select.expressions if each.alias}
    group, order = select.args.get("group"), select.args.get("order")
    keys = [
        *(group.expressions if group else ()),
        *(e.this for e in (order.expressions if order else ())),
    ]
    for key in keys:
        if isinstance(key, exp.Column | exp.Literal) and key.name.lower() in shown:
            key.replace(shown[key.name.lower()].copy())


def _as_ranking(select: Any) -> Any:
    """`WHERE x = (SELECT MAX(x) ...)` is `ORDER BY x DESC LIMIT 1`, if both have one filter."""
    tests = _tests(select)
    test = next((each for each in tests if isinstance(each.expression, exp.Subquery)), None)
    if not isinstance(test, exp.EQ) or select.args.get("group") or select.args.get("order"):
        return select
    inner, others = test.expression.this, [each for each in tests if each is not test]
    clauses = {name for name, value in inner.args.items() if value} - {"from_", "where"}
    if clauses != {"expressions"} or set(_tests(inner)) != set(others):
        return select
    extreme = inner.expressions[0].unalias()
    if not isinstance(extreme, exp.Max | exp.Min) or extreme.this != test.this:
        return select
    if extreme.expressions or any(each.find(exp.AggFunc) for each in select.expressions):
        return select
    select.set("where", inner.args.get("where"))
    return select.order_by(exp.Ordered(this=test.this, desc=isinstance(extreme, exp.Max))).limit(1)


def _tests(select: Any) -> list[Any]:
    if not (where := select.args.get("where")):
        return []
    return list(where.this.flatten()) if isinstance(where.this, exp.And) else [where.this]
