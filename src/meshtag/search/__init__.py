"""Drafting and checking a systematic review's search from seed papers."""
