"""Corrections for wrong senses that are too rare in training for the rerankers to learn."""
