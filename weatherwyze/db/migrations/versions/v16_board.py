"""What the board counts and searches in SQL."""

revision = "16"
down_revision = "15"


def upgrade() -> None:
    pass
