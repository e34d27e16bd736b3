"""Fitting a stack. `fit.py` has the order of the steps."""
