"""Lightning, from the Geostationary Lightning Mapper on the two GOES satellites."""
