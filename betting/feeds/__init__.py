"""Bookmakers' prices over HTTP: one small adapter for each service. They only ever read."""
