"""Free text to values: propose candidates, take their features, choose, split."""
