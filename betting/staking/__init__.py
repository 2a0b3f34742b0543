"""The Kelly optimiser, strategies and tickets."""
