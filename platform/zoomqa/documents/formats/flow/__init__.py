"""Flowing text, as in a word processor: paragraphs with numbers and notes, tables and margins.

Word, OpenDocument and RTF files are read into its blocks, so one set of rules writes them all out.
"""
