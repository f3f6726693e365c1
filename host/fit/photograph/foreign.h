// Finds what is not the sample, such as a label, tape or the table: an area that a sharp step in
// brightness or colour cuts off from the largest smooth one.
#pragma once

#include "host/fit/photograph/luminance.h"

namespace glintkit::detail {

/// Rectangles that cover them, with a rim. They may reach past the window.
std::vector<Rectangle> find_foreign_areas(const Photograph& photograph, const Luminance& luminance,
                                          const Rectangle& window);

}  // namespace glintkit::detail
