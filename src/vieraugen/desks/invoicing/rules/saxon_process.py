"""The child process that runs Saxon.

Saxon is a native image that is bound to the thread that started it and never returns its memory,
so it lives apart from the product.
"""

from typing import Any

from vieraugen.services.children.serving import serve


def main() -> None:
    from saxonche import PySaxonProcessor

    processor = PySaxonProcessor(license=False)
    # Without loop lifting, the rules compile in three quarters of the time and run as fast.
    processor.set_configuration_property("http://saxon.sf.net/feature/optimizationLevel", "-l")
    compiler = processor.new_xslt30_processor()
    compiled: dict[str, Any] = {}

    def transform(name: str, stylesheet: str | None, xml: str) -> str | None:
        if stylesheet:
            compiled[name] = compiler.compile_stylesheet(
                stylesheet_text=stylesheet, encoding="UTF-8"
            )
        if name not in compiled:
            return None
        document = processor.parse_xml(xml_text=xml, encoding="UTF-8")
        return compiled[name].transform_to_string(xdm_node=document) or ""

    serve(transform)


if __name__ == "__main__":
    main()
