"""Recipes that train several methods on the same data, and the report that compares them."""
