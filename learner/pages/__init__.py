"""What pages show: their outline, lists, series, offers and wrappers."""
