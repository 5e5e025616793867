"""The database: SQLite by default, PostgreSQL by URL. Each feature declares its own tables."""
