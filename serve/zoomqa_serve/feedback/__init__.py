"""Recording questions, taking feedback, and giving corrections: all only with a folder for it."""
