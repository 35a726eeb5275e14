"""Documents, the formats that they are stored in, and the datasets built from them."""

from eventlang.corpus.checks import check_document
from eventlang.corpus.document import (
    Annotation,
    Attribute,
    Document,
    Equivalence,
    EventAnnotation,
    Mention,
    Normalization,
    Note,
    Relation,
)
from eventlang.corpus.formats.conversion import convert
from eventlang.corpus.formats.detection import detect_format
from eventlang.corpus.formats.reading import read_documents
from eventlang.corpus.formats.report import WriteReport
from eventlang.corpus.formats.writing import write_documents

__all__ = [
    "Annotation",
    "Attribute",
    "Document",
    "Equivalence",
    "EventAnnotation",
    "Mention",
    "Normalization",
    "Note",
    "Relation",
    "WriteReport",
    "check_document",
    "convert",
    "detect_format",
    "read_documents",
    "write_documents",
]
