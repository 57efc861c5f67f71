"""Our own scenario files."""
