"""Persistence, and nothing else."""
