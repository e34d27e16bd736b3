"""meshtag beside other open indexers, trained on the same corpus and timed on the same machine.

`omikuji_peer`, `annif_peer` and `records` run in the peers' own environment, which has no meshtag.
"""
