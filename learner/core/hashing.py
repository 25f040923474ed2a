import json
from hashlib import blake2b

_AS_JSON = json.JSONEncoder(sort_keys=True).encode


def digest(*parts: object) -> str:
    """A short hash of JSON-able parts, stable across runs and machines."""
    return blake2b(_AS_JSON(parts).encode(), digest_size=12).hexdigest()
