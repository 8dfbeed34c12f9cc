"""Files of annotated spans, as other tools write them."""
