"""What every layer needs: fields, tokens, numbers, folding, URLs, words and the linear model."""
