"""The model client: one small interface, wrapped by cache, cap and accounts."""
