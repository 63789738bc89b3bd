"""What a reader or a person is shown of a document."""
