"""Handing over images that passed: to a registry or a file, with their evidence."""
