"""Parsing by the vote of several parsers."""
