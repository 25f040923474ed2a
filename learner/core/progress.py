from collections.abc import Callable

# Told the name of each stage as it starts, and the share of the work done.
Progress = Callable[[str, float], None]
