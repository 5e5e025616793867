"""Station reports for both countries, from the Aviation Weather Center's one cache file."""
