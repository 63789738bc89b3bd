"""Totals, counts, averages and extremes over every row of a table."""
