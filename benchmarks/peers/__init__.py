"""meshtag beside other open indexers, trained on the same corpus and timed on the same machine.

The `*_peer` modules, `records`, `tfidf` and `worker` run in the peers' own environments, without meshtag.
"""
