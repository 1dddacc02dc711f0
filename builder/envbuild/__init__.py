"""Pinned, proven container images for AI accelerators. The Python API is `envbuild.api`."""

__version__ = "0.3.0"
