"""Docker and Podman, through their own command lines."""
