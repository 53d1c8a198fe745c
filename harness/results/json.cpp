#include "results/json.h"

#include <fmt/format.h>

#include <ostream>

#include "results/fields.h"
#include "spec/cost.h"
#include "support/json_codec.h"

namespace ffnbench {
namespace {

struct PlannedCase {
  Record record;
};

void for_each_field(const PlannedCase& planned, auto&& field) {
  field("case", planned.record.id);
  ffnbench::for_each_field(planned.record.spec, field);
  for_each_cost_field(planned.record, field);
}

}  // namespace

void check_fields(const Record& record) {
  if (!has_possible_size(record.spec)) throw JsonMismatch("", "has a d, hidden or batch that is 0 or too large");
}

void check_fields(const Shard& shard) {
  if (shard.index < 1 || shard.index > shard.count || shard.count > kMaxShards) {
    throw JsonMismatch("", fmt::format("cannot be part {} of {}", shard.index, shard.count));
  }
}

void check_fields(const UnfinishedCase& unfinished) {
  if (unfinished.rounds.empty() || unfinished.rounds_done > std::ssize(unfinished.rounds)) {
    throw JsonMismatch("/rounds", "lacks a round");
  }
}

ResultFile parse_result_file(std::string_view text) {
  const Json json = json_codec::parse(text);
  const Json& format = member_of(json, "format");
  if (!format.is_number() || !json.get_object().contains("results")) {
    throw JsonError(R"(not an ffnbench result file, which has a "format" number and "results")");
  }
  if (number_in(format) != kResultFormat) {
    throw JsonError(fmt::format("has result format {}, and this ffnbench reads format {}; use a newer ffnbench",
                                print_json(format), kResultFormat));
  }
  return json_codec::decode_document<ResultFile>(json);
}

void write_plan_json(std::ostream& out, std::span<const Case> cases) {
  out << "{\"results\": [";
  for (const Case& spec : cases) {
    out << (&spec == cases.data() ? "\n" : ",\n") << print_json(json_codec::encode(PlannedCase{planned_record(spec)}));
  }
  out << "\n]}\n";
}

template std::string to_json_line(const JournalEntry&);
template std::string to_json_line(const RunInfo&);
template std::string to_json_document(const ResultFile&);
template JournalEntry from_json(std::string_view);
template RunInfo from_json(std::string_view);

}  // namespace ffnbench
