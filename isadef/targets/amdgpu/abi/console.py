"""Where a kernel's text goes."""

from __future__ import annotations

import re
import sys

from isadef.support.diagnostics import printable


class Console:
    def __init__(self) -> None:
        self.first_complaint = ""
        """The first message to standard error, which is where a failed assertion reports."""

    def write(self, text: str, is_error: bool) -> None:
        text = re.sub(r"[^\n\t]+", lambda run: printable(run[0]), text)
        if is_error and not self.first_complaint:
            self.first_complaint = text.strip()
        stream = sys.stderr if is_error else sys.stdout
        stream.write(text)
        stream.flush()
