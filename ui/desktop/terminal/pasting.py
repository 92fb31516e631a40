"""What the clipboard or a drop holds, as text for a pane."""

import shlex
import time
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QImage

from talkak.proto.errors import StorageFailed

KEEP_IMAGE_SECONDS = 7 * 86400


def can_paste(data: QMimeData) -> bool:
    return data.hasUrls() or data.hasText() or data.hasImage()


def text_to_paste(data: QMimeData, image_folder: Path) -> str:
    if files := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
        return " ".join(map(shlex.quote, files)) + " "
    # A browser offers a copied image with its address as text; a spreadsheet offers copied text with a picture of it.
    if data.hasImage() and (not data.text().strip() or data.hasUrls()):
        return shlex.quote(str(_save(QImage(data.imageData()), image_folder))) + " "
    return data.text()


def _save(image: QImage, folder: Path) -> Path:
    path = folder / f"image-{time.time_ns()}.png"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for old in folder.iterdir():
            if old.stat().st_mtime < time.time() - KEEP_IMAGE_SECONDS:
                old.unlink()
        path.touch(0o600)
        if image.save(str(path), quality=80):  # for PNG, the quality sets only the effort of compression
            return path
    except OSError:
        pass
    raise StorageFailed(f"The image cannot be saved in {folder}. Free some space there.")
