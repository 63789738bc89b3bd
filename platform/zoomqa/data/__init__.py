"""Reading users' documents and data sets."""
