"""What a persona can look up beyond the screen: the user's places, and the catalogs."""
