MENTION_ROLES: tuple[str, ...]
MENTION_FEATURES: tuple[str, ...]
