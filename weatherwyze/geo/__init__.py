"""Where a site is: its country, its time zone and the position of its postal code. All offline."""
