"""The same questions, put to each of many documents."""
