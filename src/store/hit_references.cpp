#include "ncdseq/store/hit_references.hpp"

#include <algorithm>

#include "ncdseq/store/header.hpp"
#include "ncdseq/support/error.hpp"
#include "store/columns.hpp"

namespace ncdseq::store {
namespace {

template <class References, class Records, class Visit>
void for_each_hit_column(References& references, Records& records, Visit visit) {
  using Reference = HitReferences::Reference;
  using Record = typename std::remove_const_t<Records>::value_type;
  visit("references/number", references, &Reference::number);
  visit("references/name", references, &Reference::name);
  visit("references/label_row", references, &Reference::label_row);
  visit("references/first_base", references, &Reference::first_base);
  visit("references/span", references, &Reference::span);
  visit("references/records/first_base", records, &Record::first_base);
  visit("references/records/id", records, &Record::id);
}

/// Which of `count` things the table's values that are not -1 stand for.
template <class PlaceOf>
std::vector<bool> places_in(const Dataset& table, std::size_t count, PlaceOf place_of) {
  constexpr std::uint64_t kValuesAtOnce = 1 << 16;
  std::vector<bool> is_hit(count);
  std::vector<std::int64_t> values;
  for (std::uint64_t first = 0, step = kValuesAtOnce / table.width() + 1; first < table.rows(); first += step) {
    table.read({first, std::min(first + step, table.rows())}, values);
    for (const std::int64_t value : values) {
      if (value >= 0) is_hit[place_of(value)] = true;
    }
  }
  return is_hit;
}

template <class Row>
void unite(std::vector<Row>& rows, const std::vector<Row>& more, std::uint64_t Row::* key) {
  std::vector<Row> all;
  std::ranges::set_union(rows, more, std::back_inserter(all), {}, key, key);
  rows = std::move(all);
}

}  // namespace

HitReferences::HitReferences(const H5File& file, std::size_t label_rows)
    : path_(file.name()), are_genes_(file.attributes(kHitReferencesGroup)["are_genes"] == "1") {
  for_each_hit_column(references_, records_,
                      [&](const char* name, auto& rows, auto member) { read_column(file, name, rows, member); });
  file.require(std::ranges::all_of(references_, [&](const Reference& each) { return each.label_row < label_rows; }));
}

const HitReferences::Reference& HitReferences::listed(std::uint64_t reference) const {
  const auto found = std::ranges::lower_bound(references_, reference, {}, &Reference::number);
  if (found == references_.end() || found->number != reference)
    refuse("{}: it is damaged: it lacks reference {}", path_, reference);
  return *found;
}

std::string HitReferences::name(std::uint64_t reference) const {
  return names_ ? (*names_)(reference) : listed(reference).name;
}

HitReferences::Reference HitReferences::describe(std::uint64_t reference) const {
  if (catalogue_ == nullptr) return listed(reference);
  const auto own = std::ranges::equal_range(catalogue_->segments, reference, {}, &database::Segment::first_reference);
  const std::uint64_t first_base = own.front().first_base;
  return {reference, catalogue_->records[own.back().record].label_row, first_base,
          own.back().first_base + own.back().length - first_base, name(reference)};
}

std::size_t HitReferences::record_holding(std::uint64_t position) const {
  const auto up_to = [&](const auto& all) -> std::size_t {
    return std::ranges::partition_point(all, [&](auto& each) { return each.first_base <= position; }) - all.begin();
  };
  const std::size_t count = catalogue_ != nullptr ? up_to(catalogue_->segments) : up_to(records_);
  if (count == 0) refuse("{}: it is damaged: no record holds base {}", path_, position);
  return count - 1;
}

HitReferences::Locus HitReferences::record_at(std::size_t place) const {
  if (catalogue_ == nullptr) return {records_[place].id, records_[place].first_base};
  const database::Segment& segment = catalogue_->segments[place];
  return {catalogue_->records[segment.record].id, segment.first_base};
}

HitReferences::Locus HitReferences::locate(std::int64_t position) const {
  const Locus record = record_at(record_holding(position));
  return {record.record, position - record.start};
}

void HitReferences::merge(const HitReferences& other) {
  unite(references_, other.references_, &Reference::number);
  unite(records_, other.records_, &Record::first_base);
}

void HitReferences::write(H5File& file, std::uint64_t reference_count) const {
  std::vector<Reference> references;
  auto is_hit = places_in(file.open("hits/reference"), reference_count, std::identity());
  for (std::uint64_t reference = 0; reference < reference_count; ++reference) {
    if (is_hit[reference]) references.push_back(describe(reference));
  }
  std::vector<Record> records;
  is_hit = places_in(file.open("hits/position"), record_count(),
                     [&](std::int64_t position) { return record_holding(position); });
  for (std::size_t place = 0; place < is_hit.size(); ++place) {
    if (is_hit[place]) records.push_back({record_at(place).start, std::string(record_at(place).record)});
  }
  for_each_hit_column(references, records,
                      [&](const char* name, auto& rows, auto member) { write_column(file, name, rows, member); });
  file.set_number(kHitReferencesGroup, "count", static_cast<std::int64_t>(reference_count));
  file.set_number(kHitReferencesGroup, "are_genes", are_genes_ ? 1 : 0);
}

}  // namespace ncdseq::store
