"""Values."""

WIN, LOSS, UNKNOWN = "win", "loss", "unknown"
