"""Engines, projects and servers for the tests."""
