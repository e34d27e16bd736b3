"""Theses, reports and articles as PDF, Word or plain text: finding their title and abstract."""
