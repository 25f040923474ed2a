"""The little English that every domain shares. Words of a domain belong in its knowledge base."""

NUMBER_WORDS = {
    word: number
    for number, word in enumerate("one two three four five six seven eight nine ten eleven twelve".split(), 1)
}
MULTIPLIERS = {
    "k": 10**3,
    "thousand": 10**3,
    "grand": 10**3,
    "lac": 10**5,
    "lacs": 10**5,
    "lakh": 10**5,
    "lakhs": 10**5,
    "m": 10**6,
    "mil": 10**6,
    "mln": 10**6,
    "million": 10**6,
    "crore": 10**7,
    "bn": 10**9,
    "billion": 10**9,
}
NEGATORS = frozenset({"no", "not", "non", "without", "nil", "lacks"})
# What a table writes in place of a value, as keys.
PLACEHOLDERS = frozenset({"", "na", "nan", "none", "null", "other", "others", "poa", "tba", "tbc", "unknown"})
FUNCTION_WORDS = frozenset(
    """a an and are as at be been but by for from had has have i if in into is it its my of off on or our per so that
    the their there these this to very was we were which will with within you your""".split()
)
PREPOSITIONS = frozenset("at between by for from in into near of off on opposite than to with within".split())
LINKING_WORDS = frozenset({"also", "and", "plus", "or"})
