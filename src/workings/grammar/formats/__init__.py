"""Trees and rules as other tools write them."""
