"""The stages from a question to its answer, each over a batch, and the Python API over them."""
