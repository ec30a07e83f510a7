"""Small programs that use the searches. Run one as `python -m examples.sliding_puzzle`."""
