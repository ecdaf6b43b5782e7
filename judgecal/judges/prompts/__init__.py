"""The words that a model is sent: the built-in prompt and the author's templates."""
