"""What is kept of a tenant."""

revision = "14"
down_revision = "13"


def upgrade() -> None:
    pass
