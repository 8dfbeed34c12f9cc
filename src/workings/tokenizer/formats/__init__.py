"""The files of other tokeniser libraries, and files of ids."""
