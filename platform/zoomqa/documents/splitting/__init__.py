"""Cutting a document into passages, and a passage into regions."""
