"""Real places, for the invented weather to happen in."""

from weatherwyze.demo.weather import Town, UsPlace

TOWNS = (
    Town("on-94", "Windsor", 42.29, -83.05),
    Town("on-137", "London", 42.98, -81.25),
    Town("on-77", "Hamilton", 43.26, -79.87),
    Town("on-143", "Toronto", 43.65, -79.38),
    Town("on-118", "Ottawa", 45.40, -75.69),
    Town("qc-147", "Montréal", 45.53, -73.56),
    Town("qc-76", "Laval", 45.60, -73.67),
    Town("qc-136", "Sherbrooke", 45.40, -71.90),
    Town("qc-133", "Québec", 46.81, -71.22),
    Town("ns-19", "Halifax", 44.65, -63.60, "America/Halifax"),
    Town("mb-38", "Winnipeg", 49.89, -97.13, "America/Winnipeg"),
    Town("sk-32", "Regina", 50.45, -104.62, "America/Regina"),
    Town("ab-52", "Calgary", 51.05, -114.06, "America/Edmonton"),
    Town("ab-50", "Edmonton", 53.54, -113.49, "America/Edmonton"),
    Town("bc-74", "Vancouver", 49.24, -123.12, "America/Vancouver"),
)

US_PLACES = (
    UsPlace("Detroit", "MI", 42.33, -83.05, "America/Detroit"),
    UsPlace("Ann Arbor", "MI", 42.28, -83.74, "America/Detroit"),
    UsPlace("Grand Rapids", "MI", 42.96, -85.67, "America/Detroit"),
    UsPlace("Toledo", "OH", 41.65, -83.54, "America/New_York"),
    UsPlace("Cleveland", "OH", 41.48, -81.68, "America/New_York"),
    UsPlace("Columbus", "OH", 39.96, -83.00, "America/New_York"),
    UsPlace("Pittsburgh", "PA", 40.44, -79.99, "America/New_York"),
    UsPlace("Albany", "NY", 42.65, -73.76, "America/New_York"),
    UsPlace("Boston", "MA", 42.35, -71.08, "America/New_York"),
    UsPlace("Atlanta", "GA", 33.75, -84.39, "America/New_York"),
    UsPlace("Chicago", "IL", 41.88, -87.65, "America/Chicago"),
    UsPlace("Minneapolis", "MN", 44.98, -93.27, "America/Chicago"),
    UsPlace("Fargo", "ND", 46.88, -96.79, "America/Chicago"),
    UsPlace("Kansas City", "MO", 39.10, -94.58, "America/Chicago"),
    UsPlace("Oklahoma City", "OK", 35.47, -97.52, "America/Chicago"),
    UsPlace("Dallas", "TX", 32.78, -96.80, "America/Chicago"),
    UsPlace("Denver", "CO", 39.74, -104.99, "America/Denver"),
    UsPlace("Phoenix", "AZ", 33.45, -112.07, "America/Phoenix"),
    UsPlace("Sacramento", "CA", 38.58, -121.49, "America/Los_Angeles"),
    UsPlace("Seattle", "WA", 47.61, -122.33, "America/Los_Angeles"),
)
