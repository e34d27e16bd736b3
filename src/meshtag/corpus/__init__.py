"""Streaming, splitting and describing collections of indexed citations."""
