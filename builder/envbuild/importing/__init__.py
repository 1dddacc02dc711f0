"""Drafting a recipe from what a project already has."""
