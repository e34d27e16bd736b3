"""The published networks and their one training loop. Only this package imports torch."""
