"""Saving a test's input as a file, and reading it back."""

import io

from steadytopics.reading.documents import Reading, read_documents


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read(tmp_path, name, content, remembered=None, **reading):
    return read_documents(save(tmp_path, {name: content}) / name, Reading(**reading), remembered=remembered)


def texts_of(documents):
    return [text for batch in documents.texts() for text in batch]


def pdf_saying(words, **encryption):
    import pypdf
    from pypdf.generic import DictionaryObject, NameObject, StreamObject

    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, drawing, content = pypdf.PdfWriter(), StreamObject(), io.BytesIO()
    drawing.set_data(f"BT /F 12 Tf 10 50 Td ({words}) Tj ET".encode())
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer.add_blank_page(200, 100).update(names(Resources=names(Font=names(F=font)), Contents=drawing))
    if encryption:
        writer.encrypt(owner_password="owner", algorithm="AES-256", **encryption)
    writer.write(content)
    return content.getvalue()
