"""Documents, the parts of them that are searched, and the formats that they are read from."""
