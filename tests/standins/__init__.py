"""Stand-ins for vendor files: real compiled libraries in the vendors' layouts, and nothing of their content."""
