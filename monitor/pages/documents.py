"""From what a server sends, or a file holds, to a page's source."""

import html
from contextlib import closing

from monitor.errors import PageError, needing_extra
from monitor.pages.data.feeds import is_feed
from monitor.pages.data.markup import FORMAT, is_json
from monitor.pages.page import decode

MAX_PDF_PAGES = 1000
_SOFT_HYPHEN = "\x02"  # as PDFium gives one that breaks a word at a line's end


def is_pdf(body: bytes) -> bool:
    return body[:1024].lstrip().startswith(b"%PDF-")


def is_data(source: str) -> bool:
    return is_json(source) or is_feed(source)


def source_of(body: bytes, content_type: str = "text/html") -> tuple[str, str]:
    """The encoding, and the text. For a PDF, call it in the sandbox."""
    if is_pdf(body):
        return "utf-8", _of_pdf(body)
    encoding, text = decode(body, content_type)
    kind = content_type.partition(";")[0].strip().lower()
    if "html" in kind or "xml" in kind or is_data(text):
        return encoding, text
    if kind.startswith("text/"):
        return encoding, _as_page("", text)
    if "json" in kind or "pdf" in kind:
        raise PageError(f"the address gives {kind[:60]}, but that is malformed: it starts with {text[:30]!r}")
    raise PageError(f"the address gives {kind[:60]}, which is no web page, JSON, feed, PDF or text")


def _of_pdf(body: bytes) -> str:
    with needing_extra("pdf"):
        from pypdfium2 import PdfDocument, PdfiumError

    if b"%%EOF" not in body[-4096:]:  # PDFium would make what it can of the rest
        raise PageError("the PDF breaks off before its end")
    try:
        with closing(PdfDocument(body)) as document:
            if len(document) > MAX_PDF_PAGES:
                raise PageError(f"the PDF has more than {MAX_PDF_PAGES:,} pages")
            text = "\n".join(page.get_textpage().get_text_bounded() for page in document)
            title = document.get_metadata_value("Title")
    except (PdfiumError, UnicodeError) as error:
        raise PageError(f"the PDF cannot be read: {error}") from None
    if not text.strip():
        raise PageError("the PDF holds no text; it may be a scan")
    return _as_page(title, text.replace(_SOFT_HYPHEN, ""))


def _as_page(title: str, text: str) -> str:
    return (
        f'<html {FORMAT}="text"><title>{html.escape(title)}</title><body><pre>{html.escape(text)}</pre></body></html>'
    )
