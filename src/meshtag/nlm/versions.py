"""Which file holds the record of each PMID that stands, given PubMed's files from the newest back."""

from bisect import bisect_left

import numpy as np

from meshtag.arrays import Array
from meshtag.nlm.pubmed_files import DELETED, WANTED


def _keys(records: Array) -> Array:
    """PMID and version in one number."""
    keys: Array = records["pmid"].astype(np.int64) << 16 | records["version"]
    return keys


def _last_of_each(records: Array) -> Array:
    """True unless the same PMID and version comes again later in the file."""
    last = np.zeros(len(records), bool)
    last[len(records) - 1 - np.unique(_keys(records)[::-1], return_index=True)[1]] = True
    return last


class LatestVersions:
    """Takes three bytes for each PMID up to the highest, whatever the number of records.

    A record stands if no later one replaces or deletes its PMID and version, and no higher version stands.
    """

    def __init__(self) -> None:
        self._version = np.zeros(1, np.uint8)
        self._file = np.zeros(1, np.uint16)  # from 1; 0 where no wanted record stands
        self._deleted = np.zeros(0, np.int64)

    def add(self, file: int, records: Array) -> None:
        """Enter the records of a file that is older than all those entered before."""
        records = records[_last_of_each(records)]
        self._deleted = np.union1d(self._deleted, _keys(records[records["state"] == DELETED]))
        records = records[~np.isin(_keys(records), self._deleted)]
        if (more := int(records["pmid"].max(initial=0)) + 1 - len(self._file)) > 0:
            self._version, self._file = np.pad(self._version, (0, more)), np.pad(self._file, (0, more))
        records = records[records["version"] > self._version[records["pmid"]]]
        np.maximum.at(self._version, records["pmid"], records["version"].astype(np.uint8))
        records = records[records["version"] == self._version[records["pmid"]]]
        self._file[records["pmid"]] = np.where(records["state"] == WANTED, file + 1, 0)

    def count(self, lowest: int = 0) -> int:
        """How many wanted records stand from this PMID up."""
        return int(np.count_nonzero(self._file[lowest:]))

    def lowest_of_newest(self, count: int) -> int:
        """The PMID from which `count` wanted records stand; 0 if there are no more than that."""
        return bisect_left(range(len(self._file) + 1), True, key=lambda pmid: self.count(pmid) <= count)

    def pmids(self, lowest: int) -> Array:
        """Those that `count` counts."""
        return np.flatnonzero(self._file[lowest:]) + lowest

    def standing(self, file: int, records: Array) -> Array:
        """For each wanted record of an entered file, its PMID if it stands, or else -1."""
        wanted = records["state"] == WANTED
        last, records = _last_of_each(records)[wanted], records[wanted]
        pmids = np.minimum(records["pmid"], len(self._file) - 1)
        stands = (self._file[pmids] == file + 1) & (self._version[pmids] == records["version"])
        return np.where(last & stands & (pmids == records["pmid"]), pmids, -1)
