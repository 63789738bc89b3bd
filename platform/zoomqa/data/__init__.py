"""Question-answer sets and predictions."""
