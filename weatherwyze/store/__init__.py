"""The database: SQLite by default, PostgreSQL by URL. Calls block, so the app runs them in threads."""
