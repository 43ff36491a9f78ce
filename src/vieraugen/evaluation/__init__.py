"""`vieraugen model check`: labelled requests, asked in a throw-away home and judged."""
