"""NLM's services: the PubMed and MeSH files, and E-utilities."""
