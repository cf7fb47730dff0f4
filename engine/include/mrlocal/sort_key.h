// Keys whose fields are known only at run time. Build one as a string, field by field; such strings
// sort as the tuples of those fields would.
//
//   std::string key;
//   mrlocal::append_sort_field(key, name);
//   if (by_year) mrlocal::append_sort_field(key, mrlocal::Descending(year));

#pragma once

#include <cstddef>
#include <string>

#include "mrlocal/detail/encoding.h"

namespace mrlocal {

// `field` is of any type in types.h.
template <class Field>
void append_sort_field(std::string& key, const Field& field) {
  // Growing the string by a guess, and then shrinking it, takes longer than a short field does.
  if (char few[64]; detail::encoded_bound<false>(field) <= sizeof few)
    return void(key.append(few, static_cast<std::size_t>(detail::encode<false>(few, field) - few)));
  const std::size_t size = key.size();
  key.resize(size + detail::encoded_bound<false>(field));
  key.resize(
      static_cast<std::size_t>(detail::encode<false>(key.data() + size, field) - key.data()));
}

}  // namespace mrlocal
