from glintkit import _core
from glintkit.images import image_files


def read_image(path):
    """Upright, and still in the file's encoding."""
    return image_files.read_stored(path, _core.check_image_size).pixels
