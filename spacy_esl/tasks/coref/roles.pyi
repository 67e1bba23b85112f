ARGUMENTS: tuple[str, ...]
