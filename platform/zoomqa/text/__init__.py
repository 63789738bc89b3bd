"""Sentences, chunks and words, with exact offsets."""
