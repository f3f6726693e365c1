// Between a struct of parameters and the same by name, through its table of ParameterRows.
#pragma once

#include <algorithm>

#include "backend/support/errors.h"
#include "model/material/material_model.h"

namespace glintkit::detail {

/// A number, a switch or a whole number has one value, a pair two, and a colour three, or none if
/// it is unset.
using ParameterValues = std::map<std::string, std::vector<double>>;

/// A row of a table, without its struct.
struct TableEntry : ParameterSpec {
  enum class Form : std::uint8_t {
    number,
    color,
    pair,
    flag,
    whole,
    optional_color,
    map_only
  };  // as `member`

  Form form;
  std::vector<double> usual;  // its default

  bool has(unsigned trait) const { return (traits & trait) != 0; }
  /// Throws, with what is allowed, if a value is out of range.
  void check(std::span<const double> values) const;
};
using ParameterTable = std::vector<TableEntry>;

const ParameterTable& material_table();

/// For a material's parameter that is also given elsewhere.
void check_material_parameter(const std::string& name, double value);

/// Calls `visit` with each number of the row's member.
template <class Given, class Row, class Visit>
void each_number(Given& given, const Row& row, Visit visit) {
  std::visit(
      [&]<class Member>(Member member) {
        if constexpr (std::is_same_v<Member, Rgb>) {
          std::ranges::for_each(member, visit);
        } else if constexpr (std::is_same_v<Member, typename Row::Pair>) {
          visit(given.*member[0]);
          visit(given.*member[1]);
        } else if constexpr (requires { *(given.*member); }) {
          if (given.*member) {
            std::ranges::for_each(*(given.*member), visit);
          }
        } else if constexpr (requires { (given.*member)[0]; }) {
          std::ranges::for_each(given.*member, visit);
        } else {
          visit(given.*member);
        }
      },
      row.member);
}

template <class Given, std::size_t N>
ParameterValues values_of(const Given& given, const std::array<ParameterRow<Given>, N>& rows) {
  ParameterValues values;
  for (const ParameterRow<Given>& row : rows) {
    std::vector<double>& own = values[row.spec.name];
    each_number(given, row, [&](double value) { own.push_back(value); });
  }
  return values;
}

template <class Given, std::size_t N>
ParameterTable table_of(const std::array<ParameterRow<Given>, N>& rows) {
  ParameterValues usual = values_of(Given{}, rows);
  ParameterTable table;
  for (const auto& [member, spec] : rows) {
    table.push_back({spec, static_cast<TableEntry::Form>(member.index()), usual[spec.name]});
  }
  return table;
}

/// Those that are left out keep their defaults.
template <class Given, std::size_t N>
Given struct_of(const ParameterValues& values, const std::array<ParameterRow<Given>, N>& rows) {
  Given given;
  for (const auto& [name, numbers] : values) {
    const auto row = std::ranges::find(rows, name, [](const auto& each) { return each.spec.name; });
    require(row != rows.end(), "there is no parameter '", name, "'");
    const auto* optional = std::get_if<std::optional<Rgb> Given::*>(&row->member);
    if (optional != nullptr && !numbers.empty()) {
      (given.**optional).emplace();
    }
    each_number(given, *row,
                [&, next = 0, &name = name, &numbers = numbers]<class T>(T& number) mutable {
                  const double value = numbers.at(next++);
                  if constexpr (std::is_same_v<T, std::uint32_t>) {
                    number = checked_seed(value, name.c_str());
                  } else {
                    number = static_cast<T>(value);
                  }
                });
  }
  return given;
}

}  // namespace glintkit::detail
