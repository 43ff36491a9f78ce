"""From ballots to winners, without any model."""
