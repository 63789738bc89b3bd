"""Reading the text in a picture. Nothing is imported here, as the engine takes a second to load."""
