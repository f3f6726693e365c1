"""The shape, camera, lights and maps that a material is rendered with."""
