"""The records of library catalogues, repositories and registries."""
