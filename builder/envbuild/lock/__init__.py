"""Pinning every input of a Plan, and fetching what has been pinned."""
