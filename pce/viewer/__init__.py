"""Showing traces: as a page, an animation or a drawn tree."""
