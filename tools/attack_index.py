"""Rewrites the shipped list of ATT&CK ids: `python tools/attack_index.py BUNDLE RELEASE`."""

import sys
from pathlib import Path

from vieraugen.desks.exercises.attack import bundle, catalogue

NOTICE = """\
# MITRE ATT&CK Enterprise {release}: id, status, successor, tactics, name.
# © 2026 The MITRE Corporation. This work is reproduced and distributed with the permission of
# The MITRE Corporation. MITRE ATT&CK and ATT&CK are registered trademarks of The MITRE Corporation.
# The MITRE Corporation (MITRE) hereby grants you a non-exclusive, royalty-free license to use
# ATT&CK® for research, development, and commercial purposes. Any copy you make for such purposes is
# authorized provided that you reproduce MITRE's copyright designation and this license in any such
# copy.
"""

file, release = Path(sys.argv[1]), sys.argv[2]
lines = sorted(
    f"{t.id}\t{'retired' if t.retired else 'current'}\t{t.successor}\t"
    f"{' '.join(t.tactics)}\t{t.name}\n"
    for t in bundle.read(file.read_bytes(), file.name)
)
catalogue.INDEX.write_text(NOTICE.format(release=release) + "".join(lines), "utf-8")
