"""Writing a data set of questions from documents alone."""
