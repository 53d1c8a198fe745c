#include "report/fields.h"
#include "report/plot/fields.h"
#include "support/json_codec.h"

namespace ffnbench {

template std::string to_json_line(const PlotRows&);
template std::string to_json_document(const CheckReport&);
template std::string to_json_document(const Comparison&);
template std::string to_json_document(const GbenchFile&);
template std::string to_json_document(const std::vector<ActionRow>&);

}  // namespace ffnbench
