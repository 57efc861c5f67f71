"""Prompts: the templates, and what fills them."""
