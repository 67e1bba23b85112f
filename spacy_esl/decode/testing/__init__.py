"""Python entries to compiled decoders, so that tests can compare them with enumeration."""
