"""A summary as one HTML file that fetches nothing."""
