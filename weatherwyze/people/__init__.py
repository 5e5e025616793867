"""Who is calling, by key or by work account; and how to reach each crew."""
