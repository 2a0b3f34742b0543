"""The tournament simulator."""
