"""The child process that runs Saxon. It ends when its standard input closes.

Saxon is a native image that is bound to the thread that started it and never returns its memory,
so it lives apart from the product. Keep this module's imports small.
"""

import pickle
import signal
import sys
from typing import Any


def serve() -> None:
    from saxonche import PySaxonApiError, PySaxonProcessor

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    processor = PySaxonProcessor(license=False)
    compiler = processor.new_xslt30_processor()
    compiled: dict[str, Any] = {}
    while sys.stdin.buffer.peek(1):
        name, stylesheet, xml = pickle.load(sys.stdin.buffer)
        if stylesheet:
            compiled[name] = compiler.compile_stylesheet(
                stylesheet_text=stylesheet, encoding="UTF-8"
            )
        try:
            document = processor.parse_xml(xml_text=xml, encoding="UTF-8")
            reply = (True, compiled[name].transform_to_string(xdm_node=document) or "")
        except PySaxonApiError as error:
            reply = (False, str(error))
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
