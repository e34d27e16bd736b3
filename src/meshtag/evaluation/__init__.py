"""How good a set of predictions is.

`sets`, `ranking`, `hierarchy` and `calibration` hold the metrics. They take CSR matrices of records
by descriptors and give values per record, so that a caller can resample them.
"""
