#include "protocol/fields.h"
#include "support/json_codec.h"

namespace ffnbench {

template std::string to_json_line(const Greeting&);
template std::string to_json_line(const Inventory&);
template std::string to_json_line(const Reply&);
template std::string to_json_line(const Request&);
template Greeting from_json(std::string_view);
template Inventory from_json(std::string_view);
template Reply from_json(std::string_view);
template Request from_json(std::string_view);

}  // namespace ffnbench
