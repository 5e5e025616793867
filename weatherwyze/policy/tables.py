"""Signed revisions and unsigned drafts."""

from sqlalchemy import Boolean, Column, Integer, String, Table, Text

from weatherwyze.db.columns import Utc, metadata

revisions = Table(
    "policy_revisions",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("signed_by", Text, nullable=False),
    Column("signed_at", Utc, nullable=False),
    Column("reason", Text, nullable=False),
    Column("digest", String(128), nullable=False),
    Column("follows_defaults", Boolean, nullable=False),
    # The loaded policy, as JSON. Its TOML would be easier to read, but a later release's loader
    # might refuse that or give it another meaning, and what was signed must stay what is in force.
    Column("policy", Text, nullable=False),
)


drafts = Table(
    "policy_drafts",
    metadata,
    # One shared draft would be simpler, but its signer would answer for another's half-finished edits.
    Column("owner", Text, primary_key=True),
    Column("content", Text, nullable=False),  # JSON
)
