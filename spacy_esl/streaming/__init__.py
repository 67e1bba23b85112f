"""Annotate inputs of any size in constant memory, on one core or many."""

from .run import Job, Summary

__all__ = ["Job", "Summary"]
