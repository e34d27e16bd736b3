"""The HTTP server: Annif's routes, our own, and the review page."""
