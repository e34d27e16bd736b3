"""A module for each database's syntax. All of them write a draft; two also read a searcher's strategy."""

from meshtag.search.syntax import cochrane, ebsco, ovid, pubmed

SYNTAXES = {"pubmed": pubmed.SYNTAX, "ovid": ovid.SYNTAX, "cochrane": cochrane.SYNTAX, "ebsco": ebsco.SYNTAX}
PARSERS = {"pubmed": pubmed.parse, "ovid": ovid.parse}
