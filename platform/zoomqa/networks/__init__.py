"""The networks of both papers, and the parts that they share."""
