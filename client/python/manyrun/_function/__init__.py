"""Python functions as models: the server plans and aggregates, and this client runs them."""
