"""Of several versions of one document, a question is put to the one that it is about."""
