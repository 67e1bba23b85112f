"""A module for each format, and the registry that all commands choose from."""
