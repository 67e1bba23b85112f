"""Seeing inside trained tasks: how sure each decision is, and why it beat its runner-up.

A component names its `Inspector` in its `explainer`.
"""
