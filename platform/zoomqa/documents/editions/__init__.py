"""What a document says of itself: its title, its date, its version and whether it holds."""
