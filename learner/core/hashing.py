import json
from hashlib import blake2b


def digest(*parts: object) -> str:
    """A short hash of JSON-able parts, stable across runs and machines."""
    return blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=12).hexdigest()
