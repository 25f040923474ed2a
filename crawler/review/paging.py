"""Long lists, a page at a time."""

from flask import request

PAGE = 50
MAX_OFFSET = 10**9


def offset_in(parameter: str) -> int:
    return min(max(request.args.get(parameter, 0, type=int), 0), MAX_OFFSET)
