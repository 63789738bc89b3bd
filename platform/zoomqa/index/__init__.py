"""Passages and causal relations, searched by Lucene's tf-idf on either back end."""
