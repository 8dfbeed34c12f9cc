"""Finding the rows whose labels are likeliest to be wrong."""
