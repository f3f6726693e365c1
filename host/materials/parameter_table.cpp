#include "host/materials/parameter_table.h"

namespace glintkit::detail {

void TableEntry::check(std::span<const double> values) const {
  for (const double value : values) {
    if (has(trait::above_low)) {
      require(static_cast<float>(value) > low && value <= high, name, " is ", value,
              ", but must be above ", low, std::isinf(high) ? "" : text(" and at most ", high));
    } else {
      in_range(name, value, low, high);
    }
  }
}

const ParameterTable& material_table() {
  static const ParameterTable table = table_of(material_rows);
  return table;
}

void check_material_parameter(const std::string& name, double value) {
  std::ranges::find(material_table(), name, &TableEntry::name)->check({&value, 1});
}

}  // namespace glintkit::detail
