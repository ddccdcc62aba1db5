"""How the package finds a server and calls it."""
