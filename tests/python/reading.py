from glintkit import _core, images


def read_image(path):
    """Upright, and still in the file's encoding."""
    return images.read_stored(path, _core.check_image_size).pixels
