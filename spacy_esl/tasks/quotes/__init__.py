"""Quotation extraction: who said what."""
