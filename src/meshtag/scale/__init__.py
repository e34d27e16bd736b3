"""Work spread over many files and, with Ray, many machines."""
