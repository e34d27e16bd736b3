"""Informal words that abstracts hardly use, so that no model learns them. The list is model-written."""

_INFORMAL = {
    "abdomen": "belly tummy",
    "adolescent": "teens teenagers",
    "aged": "pensioner pensioners",
    "alcohol": "booze",
    "child": "kids kiddies kiddo youngster youngsters",
    "eructation": "burp burping",
    "fathers": "dad dads daddy",
    "feces": "poop",
    "grandparents": "grandma grandpa granny",
    "infant": "baby babies",
    "marijuana": "ganja",
    "mothers": "moms mums mommy",
    "urine": "pee",
    "vaccination": "jab jabs",
    "vomiting": "barf puke puking",
}
MESH_WORDS = {word.encode(): mesh.encode() for mesh, words in _INFORMAL.items() for word in words.split()}
