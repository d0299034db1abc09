"""Pillow 6."""

import sys
from types import ModuleType
from typing import Any

from ...internals.patching import Function
from ...old_apis import behaviours, idioms
from ..release import had
from .restoring import add_members, for_old_code, grant, note, replace_function


def restore_images(images: ModuleType) -> None:
    @for_old_code(images.Image, "resize")
    def nearest_by_default(resize: Function, image: Any, *args: Any, **kwargs: Any) -> Any:
        if len(args) < 2 and "resample" not in kwargs and had(behaviours.NEIGHBOURS_OF_2019):
            note(idioms.PILLOW_CHANGES)
            kwargs["resample"] = images.Resampling.NEAREST
        return resize(image, *args, **kwargs)


def _getsize(font: Any, text: str, *args: Any, **kwargs: Any) -> tuple[int, int]:
    left, _, right, bottom = font.getbbox(text, *args, **kwargs)
    return int(right - min(left, 0)), int(bottom)


def _getsize_multiline(font: Any, text: str, spacing: int = 4, **kwargs: Any) -> tuple[int, int]:
    lines = text.split("\n")
    width = max(_getsize(font, line, **kwargs)[0] for line in lines)
    return width, len(lines) * (_getsize(font, "A", **kwargs)[1] + spacing) - spacing


def restore_fonts(fonts: ModuleType) -> None:
    for cls in (fonts.ImageFont, fonts.FreeTypeFont, fonts.TransposedFont):
        add_members(
            cls,
            idioms.PILLOW_CHANGES,
            getsize=_getsize,
            getsize_multiline=_getsize_multiline,
            getoffset=lambda font, text: font.getbbox(text)[:2],
        )

    @replace_function(fonts, "load_default")
    def bitmap_font(load: Function, *args: Any, **kwargs: Any) -> Any:
        return load(*args, **kwargs) if args or kwargs else _bitmap_font()


def _bitmap_font() -> Any:
    """The default font was one of 6 by 11 pixels."""
    fonts = sys.modules["PIL.ImageFont"]
    return getattr(fonts, "load_default_imagefont", fonts.load_default)()


def restore_drawing(drawing: ModuleType) -> None:
    import PIL.ImageFont  # noqa: F401

    cls, getfont = drawing.ImageDraw, drawing.ImageDraw.getfont

    def default_font(draw: Any) -> Any:
        if not draw.font and grant(idioms.PILLOW_CHANGES, ("PIL.ImageDraw.", f"{__name__}.")):
            draw.font = _bitmap_font()
        return getfont(draw)

    def multiline_textsize(draw: Any, text: str, font: Any = None, spacing: int = 4, **kwargs: Any) -> Any:
        return _getsize_multiline(font or draw.getfont(), text, spacing, **kwargs)

    def textsize(draw: Any, text: str, font: Any = None, spacing: int = 4, **kwargs: Any) -> Any:
        if "\n" in text:
            return multiline_textsize(draw, text, font, spacing, **kwargs)
        return _getsize(font or draw.getfont(), text, **kwargs)

    cls.getfont = default_font
    add_members(cls, idioms.PILLOW_CHANGES, textsize=textsize, multiline_textsize=multiline_textsize)

    @for_old_code(cls, "rectangle")
    def corners_in_any_order(rectangle: Function, draw: Any, xy: Any, *args: Any, **kwargs: Any) -> None:
        x0, y0, x1, y1 = xy if len(xy) == 4 else (*xy[0], *xy[1])
        if x1 < x0 or y1 < y0:
            note(idioms.PILLOW_CHANGES)
            xy = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
        rectangle(draw, xy, *args, **kwargs)
