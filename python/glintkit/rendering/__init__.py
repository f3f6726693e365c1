"""Renders a material as a still, an animation or a contact sheet."""
