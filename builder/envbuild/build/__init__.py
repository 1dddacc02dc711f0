"""From a recipe to an image: lock, render, fetch and build, each only as far as needed."""
