"""Markets: what they pay, their fair odds, and how those compare with bookmakers' prices."""
