"""Finding files, and making documents of them."""
