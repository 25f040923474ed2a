"""What touches the network, the database or the terminal."""
