// Lists the keywords that may declare a fragment's parameter, which are those of a CRD's property.
#pragma once

#include <array>
#include <string_view>

namespace patchset::schema {

inline constexpr auto kParameterKeywords = std::to_array<std::string_view>({"type",
                                                                            "description",
                                                                            "default",
                                                                            "enum",
                                                                            "pattern",
                                                                            "minimum",
                                                                            "maximum",
                                                                            "items",
                                                                            "properties",
                                                                            "required",
                                                                            "minLength",
                                                                            "maxLength",
                                                                            "additionalProperties",
                                                                            "exclusiveMinimum",
                                                                            "exclusiveMaximum",
                                                                            "multipleOf",
                                                                            "minItems",
                                                                            "maxItems",
                                                                            "uniqueItems",
                                                                            "minProperties",
                                                                            "maxProperties",
                                                                            "nullable",
                                                                            "format",
                                                                            "allOf",
                                                                            "anyOf",
                                                                            "oneOf",
                                                                            "not",
                                                                            "title",
                                                                            "example",
                                                                            "externalDocs",
                                                                            "x-kubernetes-int-or-string",
                                                                            "x-kubernetes-preserve-unknown-fields",
                                                                            "x-kubernetes-embedded-resource",
                                                                            "x-kubernetes-list-type",
                                                                            "x-kubernetes-list-map-keys",
                                                                            "x-kubernetes-map-type",
                                                                            "x-kubernetes-validations"});

}  // namespace patchset::schema
