"""From a request in plain language to an answer: the supervisor and its agents."""
