"""The selector as a part of other libraries' pipelines. Each module needs its own extra."""
