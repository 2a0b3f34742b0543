"""The chain for one moment: fit if missing, simulate, price, stake."""
