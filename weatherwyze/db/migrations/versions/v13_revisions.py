"""Signed revisions of the policy, and each administrator's draft."""

import sqlalchemy as sa
from alembic import op

revision = "13"
down_revision = "12"


def upgrade() -> None:
    op.create_table(
        "policy_revisions",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("signed_by", sa.Text, nullable=False),
        sa.Column("signed_at", sa.DateTime, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("digest", sa.String(128), nullable=False),
        sa.Column("follows_defaults", sa.Boolean, nullable=False),
        sa.Column("policy", sa.Text, nullable=False),
    )
    op.create_table(
        "policy_drafts",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("content", sa.Text, nullable=False),
    )
