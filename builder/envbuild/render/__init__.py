"""A Plan and its lock to a Dockerfile. Pure: no network, engine or vendor file is needed."""
