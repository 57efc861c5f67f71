"""Planner, Composer and Evaluator: from assumptions, through a tree, to an action."""
