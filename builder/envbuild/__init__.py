"""Pinned, proven container images for AI accelerators. The Python API is `envbuild.api`."""

__version__ = "0.1.0"
