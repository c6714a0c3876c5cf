"""Reading files, checking them, writing them and fetching public ones."""
