"""Measurements for docs/performance.md. Run `python -m benchmarks [NAME...]`."""
