"""`predict` for one text, with no chunk, matrix or pool of threads around it.

The steps inside are the kernels that a batch runs too, so both give the same bits.
"""
