"""Users' files to validated records."""
